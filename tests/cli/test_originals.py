"""The rule for writing, and work in place, judged by what is on disk afterwards."""

import contextlib
import functools
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import event, example, given, settings
from hypothesis import strategies as st

import takeforge_maya as tf
from takeforge_maya.cli.main import main
from tests import figures
from tests.library import clip_bytes, files_in, put_clip, put_two_takes

needs_posix = pytest.mark.skipif(os.name == "nt", reason="needs links, signals and names that differ only in case")

HALVE = 'version = 1\n[[step]]\ntool = "retime"\nfactor = 2\n'
FRAMES, HALVED = 69, 35


def frames(path):
    return tf.load(path).frames


def recipe(text=HALVE):
    Path("r.toml").write_text(text)
    return "r.toml"


def contents(folder="."):
    return {name: Path(folder, name).read_bytes() for name in files_in(folder)}


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("convert clips/walk.bvh --format fbx", "walk.fbx"),
        ("convert clips --format fbx", "walk.fbx"),
        ("retarget clips/walk.bvh --to rig.fbx --overwrite", "walk.fbx"),
        ("footlock clips --overwrite --format fbx", "walk.fbx"),
        ("footlock clips --suffix _v2", "walk_v2.bvh"),
        ("footlock clips --all-takes --overwrite", "two_clean.glb"),
        ("footlock clips/walk.bvh -o clips --suffix _v2", "walk_v2.bvh"),
        ("footlock clips -o clips/sub --suffix=", "sub/walk.bvh"),
        ("check clips/walk.bvh --save-contacts clips", "walk.contacts.json"),
        ("demo -o clips", "walk.bvh"),
    ],
)
def test_a_users_file_is_refused_by_name_before_any_work(takeforge, words, kept):
    for name in ("walk.bvh", "walk.fbx", "walk_v2.bvh", "two_clean.glb", "sub/walk.bvh", "../rig.fbx"):
        put_clip(f"clips/{name}")
    put_two_takes("clips/two.glb")
    Path("clips/walk.contacts.json").write_text("edited")
    before = contents()
    done = takeforge(*words.split())
    assert done.code == 2
    assert str(Path("clips", kept)) in done.err
    assert contents() == before


def test_an_output_stops_being_ours_once_it_is_edited_or_worked_on_in_place(takeforge):
    put_clip("a.bvh"), put_clip("b.bvh")
    for _ in range(2):
        assert takeforge("convert", "a.bvh", "b.bvh", "--format", "fbx").code == 0
    put_clip("a.fbx", travel=1.0)
    takeforge("footlock", "b.fbx", "--overwrite")
    errors = takeforge("convert", "a.bvh", "b.bvh", "--format", "fbx").err
    assert "a.fbx is kept" in errors
    assert "b.fbx is kept" in errors


def test_a_read_only_file_is_refused_before_any_work(takeforge):
    put_clip("a.bvh"), put_clip("b.bvh").chmod(0o444)
    done = takeforge("footlock", ".", "--overwrite")
    assert (done.code, "b.bvh: is read-only" in done.err) == (2, True)
    assert set(contents().values()) == {clip_bytes()}


@needs_posix
def test_each_source_is_replaced_by_its_own_result(takeforge):
    names = ["Walk.bvh", "walk.bvh", "walk.fbx"]
    for name in names:
        put_clip(f"clips/{name}")
    words = ("run", recipe(HALVE + '[[step]]\ntool = "markers"'), "clips", "-o", "clips", "--overwrite")
    assert takeforge(*words).code == 0
    assert [frames(f"clips/{name}") for name in names] == [HALVED] * 3
    assert len(list(Path("clips").glob("*.markers.json"))) == 3
    assert [name for name in files_in("clips") if not name.endswith(".json")] == names


@pytest.mark.parametrize("again", [[], ["--html", "a.html"], ["--no-resume"], ["--set", "check.max_slide=3"]])
def test_a_recipe_in_place_is_applied_once(takeforge, again):
    put_clip("clips/a.bvh")
    words = ("run", recipe(HALVE + '[[step]]\ntool = "check"'), "clips", "-o", "clips", "--overwrite", "--json")
    takeforge(*words)
    (summary,) = json.loads(takeforge(*words, *again).out)
    assert (summary["frames"], frames("clips/a.bvh")) == (HALVED, HALVED)
    assert summary.get("resumed") or "already-applied" in [note["code"] for note in summary["warnings"]]


def test_a_longer_recipe_adds_its_new_steps_and_a_changed_one_is_refused(takeforge):
    put_clip("clips/a.bvh")
    words = ("clips", "-o", "clips", "--overwrite")
    takeforge("run", recipe(), *words)
    takeforge("run", recipe(HALVE + '[[step]]\ntool = "footlock"'), *words)
    assert (frames("clips/a.bvh"), takeforge("check", "clips/a.bvh").code) == (HALVED, 0)
    done = takeforge("run", recipe(HALVE.replace("2", "3")), *words)
    assert (done.code, frames("clips/a.bvh")) == (2, HALVED)
    assert "another version of this recipe has applied 'retime'" in done.err


def test_another_command_in_place_is_applied_and_each_take_has_its_own_history(takeforge):
    put_two_takes("two.glb")
    for take, factor in (("clean", 2), ("a/b", 2), ("clean", 2.0), ("a/b", 0.5)):
        assert takeforge("retime", "two.glb", "--take", take, "--factor", factor, "--overwrite").code == 0
    assert [tf.load("two.glb", take=take).frames for take in ("clean", "a/b")] == [HALVED, FRAMES]


def test_a_take_has_one_history_whether_or_not_it_is_named(takeforge):
    put_two_takes("two.glb")
    for words in ("smooth", "retime --factor 2 --take clean", "retime --factor 2"):
        takeforge(*words.split(), "two.glb", "--overwrite")
    assert frames("two.glb") == HALVED
    assert "An earlier run" not in takeforge("smooth", "two.glb", "--overwrite").out


def test_a_recipe_is_remembered_past_a_touch_up_and_with_its_reading(takeforge):
    words = ("run", recipe(), put_clip("clips/a.bvh"), "-o", "clips", "--overwrite")
    takeforge(*words), takeforge("footlock", "clips/a.bvh", "--overwrite")
    assert (takeforge(*words).code, takeforge(*words, "--source-fps", "60").code) == (0, 2)
    assert frames("clips/a.bvh") == HALVED


def test_a_step_that_is_not_run_again_still_writes_its_side_file(takeforge):
    takeforge("footlock", put_clip("a.bvh"), "--overwrite", "--save-contacts", "first.json")
    Path("second.json").write_text("{}")
    takeforge("footlock", "a.bvh", "--overwrite", "--save-contacts", "second.json")
    assert Path("second.json").read_text() == Path("first.json").read_text()


def test_the_first_releases_resume_record_is_proof_enough(takeforge):
    put_clip("clips/a.bvh"), put_clip("clips/b.fbx")
    in_place = ("run", recipe(HALVE + '[write]\nformat = "fbx"'), "clips", "-o", "clips", "--overwrite", "--no-resume")
    takeforge(*in_place)
    for record in Path("clips/.takeforge").glob("*-*.json"):  # which that release did not write
        record.unlink()
    assert takeforge(*in_place).code == 0
    assert {name: frames(f"clips/{name}") for name in ("a.fbx", "b.fbx")} == {"a.fbx": HALVED, "b.fbx": HALVED}
    assert "b.fbx is kept" in takeforge("convert", put_clip("clips/b.bvh"), "--format", "fbx").err


def test_convert_gives_the_same_files_twice_over_and_in_shards(takeforge):
    for folder in ("once", "twice", "shards"):
        for name in ("a.bvh", "a.fbx", "b.bvh", "c.fbx", "d.glb", "e.bvh"):
            put_clip(f"{folder}/{name}")
    runs = [["once"], ["twice"], ["twice"], *(["shards", "--shard", f"{index}/3"] for index in (1, 2, 3))]
    assert [takeforge("convert", *words, "--format", "glb").code for words in runs] == [0] * 6
    assert contents("once") == contents("twice") == contents("shards")
    assert {"a_bvh.glb", "a_fbx.glb", "b.glb", "c.glb", "e.glb"} < set(files_in("once"))


@needs_posix
def test_a_link_is_reported_and_does_not_lead_a_result_to_another_file(takeforge):
    put_clip("clips/b.bvh"), put_clip("precious.bvh")
    Path("clips/a.bvh").symlink_to("b.bvh")
    (summary,) = json.loads(takeforge("check", "clips", "--json").out)
    assert (summary["file"], summary["warnings"][-1]["code"]) == ("clips/b.bvh", "linked-input")
    Path("clips/b_FootLocked.bvh").symlink_to("../precious.bvh")
    assert "precious.bvh) is kept" in takeforge("footlock", "clips/b.bvh").err


@needs_posix
@pytest.mark.parametrize("number", ["SIGHUP", "SIGTERM"])
def test_a_signal_leaves_no_draft(tmp_path, number):
    put_clip(tmp_path / "a.bvh")
    script = (
        "import os, pathlib, signal, sys, time\nfrom takeforge_maya.cli.main import start\n"
        f"pathlib.Path.replace = lambda *_: (os.kill(os.getpid(), signal.{number}), time.sleep(60))\nsys.exit(start())"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "footlock", tmp_path / "a.bvh"],
        capture_output=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
        check=False,
    )
    assert (done.returncode, [path.name for path in tmp_path.iterdir()]) == (130, ["a.bvh"])


# Folders, commands and flags, drawn at random. Each original is told from all others by how far along X it stands.

STEMS = ["walk", "Walk", "walk_v2", "walk_Retimed", "walk_clean", "walk_bvh", "sub/walk", "../out/walk", "../walk"]
NAMES = [f"{stem}.{suffix}" for stem in STEMS for suffix in ("bvh", "fbx", "glb")]
APART_CM = 1000.0


@functools.cache
def original_bytes(name):
    take = figures.with_root_path(
        figures.stand(frames=9), lambda root: np.add(root, [APART_CM * NAMES.index(name), 0, 0])
    )
    with tempfile.TemporaryDirectory() as folder:
        tf.save(take, path := Path(folder, "take" + Path(name).suffix))
        return path.read_bytes()


@st.composite
def cases(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True))
    some = st.lists(st.sampled_from(names), max_size=1)
    command = draw(st.sampled_from(["retime --factor 2", "retime --factor 2", "convert", "run r.toml"]))
    inputs = st.sampled_from(["clips", "clips", "clips/*.*", " ".join(f"clips/{name}" for name in names[:2])])
    outputs = ["-o clips", "-o out", "-o clips/sub", "-o ."]
    flags = [["", "--overwrite"], ["", "--all-takes"]]
    if command.startswith("run"):
        flags += [outputs, ["", "--no-resume"]]
    else:
        flags += [
            [""] * 5 + [*outputs, f"-o clips/{names[-1]}"],
            ["", "", "--suffix _v2", "--suffix="],
            ["", "--resume"],
        ]
        flags += [[""] * 3 * (command != "convert") + ["--format fbx", "--format glb", "--format bvh"]]
    return {
        "names": names,
        "two_takes": draw(st.booleans()) and "walk.glb" not in names,
        "links": [(draw(st.sampled_from(NAMES)), name, draw(st.booleans())) for name in draw(some)],
        "read_only": draw(st.one_of(st.just([]), st.just([]), some)),
        "words": " ".join([command, draw(inputs), *(draw(st.sampled_from(choices)) for choices in flags)]).split(),
    }


def lay_out(case):
    for entry in Path().iterdir():
        (shutil.rmtree if entry.is_dir() else os.unlink)(entry)
    for folder in ("clips/sub", "out"):
        Path(folder).mkdir(parents=True)
    recipe()
    for name in case["names"]:
        Path("clips", name).write_bytes(original_bytes(name))
    if case["two_takes"]:
        put_two_takes("clips/walk.glb")
    for link, target, is_hard in case["links"]:
        if not Path("clips", link).exists() and Path(link).suffix == Path(target).suffix:
            (os.link if is_hard else os.symlink)(Path("clips", target).resolve(), Path("clips", link))
    for name in case["read_only"]:
        Path("clips", name).chmod(0o444)


def takes_on_disk():
    return {name: data for name, data in contents().items() if not name.endswith((".json", ".toml"))}


def run(words, stop_at=None):
    """The exit code, and how many stages there were. A stage ends just before or just after a file takes its place."""
    stages, replace = 0, Path.replace

    def stage():
        nonlocal stages
        stages += 1
        if stages == stop_at:
            raise KeyboardInterrupt

    def watched(draft, target):
        stage(), replace(draft, target), stage()

    said = io.StringIO()
    with (
        mock.patch.object(Path, "replace", watched),
        contextlib.redirect_stdout(said),
        contextlib.redirect_stderr(said),
    ):
        code = main(words)
    assert "Unexpected" not in said.getvalue()
    return code, stages


def whose(path):
    return round(np.median(tf.load(path).world()[0][0, :, 0]) / APART_CM)


def may_change(name, case, owner):
    """The rule, written again from the manual."""
    words, path = case["words"], Path(name).resolve()
    output = Path(words[words.index("-o") + 1]).resolve() if "-o" in words else None
    is_default = path.stem.endswith("_Retimed") and words[0] == "retime"
    is_apart = output == Path("out").resolve() == path.parent
    return path == output or is_default or is_apart or ("--overwrite" in words and whose(name) == owner)


@needs_posix
@settings(max_examples=int(os.environ.get("TAKEFORGE_EXAMPLES", 30)), deadline=None, derandomize=True, database=None)
@given(cases())
@example(
    {
        "names": ["walk.bvh", "Walk.bvh", "walk.fbx"],
        "two_takes": True,
        "links": [("walk_v2.bvh", "walk.bvh", False)],
        "read_only": [],
        "words": ["run", "r.toml", "clips", "-o", "clips", "--overwrite", "--all-takes"],
    }
)
def test_no_original_changes_against_the_rule_and_no_step_is_applied_twice(case):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        lay_out(case)
        before = takes_on_disk()
        owners = {name: whose(name) for name in before}
        locked = {name for name in before if not Path(name).stat().st_mode & 0o222}
        code, stages = run(case["words"])
        event(f"exit code {code}")
        once = takes_on_disk()
        for name in before:
            assert once[name] == before[name] or (name not in locked and may_change(name, case, owners[name])), name
        assert code != 2 or once == before
        assert {frames(name) for name in once} <= {9, 5, FRAMES, HALVED}
        assert run(case["words"])[0] == code
        assert takes_on_disk() == once
        for stop_at in range(1, stages + 1):
            lay_out(case)
            assert run(case["words"], stop_at)[0] == 130
            assert not list(Path().rglob("*.part"))
            assert run(case["words"])[0] == code
            assert takes_on_disk() == once
