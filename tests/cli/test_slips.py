"""Command lines that are nearly right must not do something else."""

from pathlib import Path

import pytest

from tests.library import put_clip


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("footlock clips -overwrite", "Did you mean '--overwrite'?"),
        ("footlock clips -out done", "Did you mean '--output'?"),
        ("footlock clips -json", "Did you mean '--json'?"),
        ("footlock clips \N{EM DASH}level-soles", "Did you mean '--level-soles'?"),
        ("footlock clips --overwrite false", "'--overwrite' takes no value. Write it alone"),
        ("footlock clips --lock-left off", "Write --lock-left or --no-lock-left."),
        ("footlock clips --fps 30", "Did you mean '--source-fps'?"),
        ("check clips -o done", "'-o' is not understood here. See"),
        ("footlock clips --contacts clips", "clips: is a folder"),
        ("retarget clips --to clips", "clips: is a folder"),
        ("footlock clips --rest -1", "rest frame must be from 0"),
        ("run clips recipe.toml -o done", "Name the recipe first"),
        ("clips footlock", "The subcommand comes first: takeforge footlock"),
    ],
)
def test_a_slip_is_refused_before_anything_is_written(takeforge, words, complaint):
    put_clip(Path("clips/walk.bvh"))
    before = Path("clips/walk.bvh").read_bytes()
    done = takeforge(*words.split())
    assert done.code == 2 and complaint in done.err
    assert {path.name: path.read_bytes() for path in Path().rglob("*.*")} == {"walk.bvh": before}


def test_a_folder_may_be_named_as_a_truth_and_a_short_flag_may_touch_its_value(takeforge):
    put_clip(Path("1/walk.bvh"))
    assert takeforge("footlock", "--quiet", "1", "-odone").code == 0
    assert Path("done/walk_FootLocked.bvh").is_file()
