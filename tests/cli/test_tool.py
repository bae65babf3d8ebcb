import csv
import json
import os
import shlex
from pathlib import Path

import pytest

import takeforge_maya as tf
from takeforge_maya.cli.commands import COMMANDS
from takeforge_maya.tools import TOOL_OF_COMMAND
from tests.library import clip_bytes, files_in, put_clip, put_two_takes


@pytest.mark.parametrize("command", [*TOOL_OF_COMMAND, *COMMANDS])
def test_every_subcommand_is_listed_and_has_help(takeforge, command):
    assert f"  {command} " in takeforge("--help").out
    done = takeforge(command, "--help")
    assert done.code == 0
    assert done.out.startswith(f"usage: takeforge {command} ")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("footlok a.bvh", "Did you mean 'footlock'"),
        ("footlock a.bvh --groundsnap take", "Did you mean '--ground-snap'"),
        ("footlock a.bvh --ground-snap tale", "Did you mean 'take'"),
        ("footlock a.bvh --max-correction 1,5", "must be a number"),
        ("footlock a.bvh --unit furlong", "The unit must be"),
        ("footlock a.bvh --source-fps 0", "rate must be"),
        ("footlock a.bvh --contacts none.json", "none.json: no such file"),
        ("footlock a.bvh -o out.abc", "format must be one of"),
        ("footlock a.bvh --format abc", "format must be one of"),
        ("footlock a.bvh --suffix /x", "cannot be part of a file's name"),
        ("footlock a.bvh b.bvh -o out.bvh", "one file cannot hold"),
        ("footlock --jobs a.bvh", "needs a number"),
        ("footlock a.bvh --shard 0/2", "K from 1 to N"),
        ("check --csv a.bvh b.bvh", "needs the name of a .csv file"),
        ("check --save-rig a.bvh b.bvh", "format must be one of .json"),
        ("check a.bvh --save-rig x.json --save-contacts x.json", "two results cannot go to one file"),
        ("check a.bvh --save-rig x.json --report x.json", "two results cannot go to one file"),
        ("check clips", "clips: no such file or folder"),
        ("check *.fbx", "no file of a known format"),
        ("retarget a.bvh", "--to"),
        ("footlock", "required"),
    ],
)
def test_a_mistake_is_one_line_and_changes_nothing(takeforge, words, message):
    put_clip("a.bvh"), put_clip("b.bvh")
    done = takeforge(*words.split())
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert files_in(".") == ["a.bvh", "b.bvh"]
    assert Path("a.bvh").read_bytes() == clip_bytes()


@pytest.mark.parametrize(
    ("flags", "made"),
    [
        ("", "walk_FootLocked.bvh"),
        ("-o done", "done/walk_FootLocked.bvh"),
        ("-o v1.2/", "v1.2/walk_FootLocked.bvh"),
        ("-o new/Other.GLB", "new/Other.GLB"),
        ("-o done --overwrite", "done/walk_FootLocked.bvh"),
        ("--format fbx --suffix _v2", "walk_v2.fbx"),
    ],
)
def test_where_the_output_goes(takeforge, flags, made):
    put_clip("walk.bvh")
    assert takeforge("footlock", "walk.bvh", *flags.split()).code == 0
    assert files_in(".") == sorted(["walk.bvh", made])
    assert takeforge("check", made).code == 0


def test_an_empty_word_does_not_mean_the_working_folder(takeforge):
    source = put_clip("walk.bvh")
    assert "A path is empty" in takeforge("footlock", "", "--overwrite").err
    assert "A path is empty" in takeforge("footlock", source, "-o", "", "--overwrite").err
    assert source.read_bytes() == clip_bytes()


def test_an_input_is_replaced_only_under_overwrite(takeforge):
    source = put_clip("walk.bvh")
    for flags in (["-o", "./walk.bvh"], ["--suffix="]):
        assert "--overwrite" in takeforge("footlock", source, *flags).err
    assert source.read_bytes() == clip_bytes()
    assert takeforge("footlock", source, "--overwrite").code == 0
    assert files_in(".") == ["walk.bvh"]
    assert takeforge("check", source).code == 0


def test_a_result_never_replaces_another_input_or_the_target(takeforge):
    put_clip("a.bvh"), put_clip("a_FootLocked.bvh"), put_clip("rig.bvh")
    assert "is an input" in takeforge("footlock", "a.bvh", "a_FootLocked.bvh").err
    assert "replace an input" in takeforge("retarget", "a.bvh", "--to", "rig.bvh", "-o", "rig.bvh").err
    assert {Path(name).read_bytes() for name in files_in(".")} == {clip_bytes()}


@pytest.mark.parametrize("flags", [[], ["-o", "clips/done"]])
@pytest.mark.parametrize("inputs", ["clips", "clips/**/*.bvh"])
def test_a_second_run_does_not_take_the_first_ones_results_for_inputs(takeforge, inputs, flags):
    put_clip("clips/a.bvh"), put_clip("clips/sub/b.bvh")
    takeforge("footlock", inputs, *flags)
    first = files_in("clips")
    assert takeforge("footlock", inputs, *flags).code == 0
    assert len(first) == 4
    assert files_in("clips") == first


def test_folders_are_mirrored_and_only_takes_are_picked_up(takeforge):
    put_clip("clips [new]/a.BVH"), put_clip("clips [new]/sub/a.bvh"), put_clip("clips [new]/.git/b.bvh")
    Path("clips [new]/._a.bvh").write_text("macOS")
    Path("clips [new]/notes.txt").write_text("notes")
    assert takeforge("footlock", "clips [new]", "-o", "out", "clips [new]/*.BVH").code == 0
    assert files_in("out") == ["a_FootLocked.BVH", "sub/a_FootLocked.bvh"]


def test_inputs_of_one_name_get_outputs_of_their_own(takeforge):
    inputs = [put_clip(name) for name in ("x/walk.bvh", "y/Walk.bvh", "y/Walk.glb", "z/run.bvh")]
    assert takeforge("footlock", *inputs, "-o", "out", "--format", "bvh", "--suffix=").code == 0
    assert files_in("out") == ["run.bvh", "x/walk.bvh", "y/Walk_bvh.bvh", "y/Walk_glb.bvh"]


def test_a_bad_file_costs_that_file_alone(takeforge):
    put_clip("a.bvh"), put_clip("c.bvh")
    Path("b.bvh").write_bytes(clip_bytes()[:-40])
    done = takeforge("footlock", "a.bvh", "b.bvh", "gone.bvh", "c.bvh", "-o", "out", "--json")
    assert done.code == 2
    assert ["error" in summary for summary in json.loads(done.out)] == [False, True, True, False]
    assert "takeforge: b.bvh, line" in done.err
    assert "[4/4] c.bvh" in done.err
    assert files_in("out") == ["a_FootLocked.bvh", "c_FootLocked.bvh"]


def test_retarget_writes_the_targets_format_and_leaves_it_out_of_a_folder(takeforge):
    put_clip("clips/walk.bvh"), put_clip("clips/hero.glb")
    assert takeforge("retarget", "clips", "--to", "clips/hero.glb", "--to-unit", "m").code == 0
    assert files_in("clips") == ["hero.glb", "walk.bvh", "walk_Retargeted.glb"]


@pytest.mark.parametrize(
    ("flags", "made"),
    [("", "walk.markers.json"), ("-o m.json", "m.json"), ("-o m", "m/walk.markers.json"), ("-o m.fbx", "m.fbx")],
)
def test_markers_writes_a_take_only_if_one_is_named(takeforge, flags, made):
    assert takeforge("markers", put_clip("walk.bvh"), *flags.split()).code == 0
    assert files_in(".") == sorted(["walk.bvh", made])


def test_check_has_the_documented_keys_and_exit_codes(takeforge):
    put_clip("clean.bvh", travel=1.0), put_clip("sliding.bvh")
    assert takeforge("check", "clean.bvh").code == 0
    done = takeforge("check", "clean.bvh", "sliding.bvh", "--json")
    worst, best = json.loads(done.out)
    assert (done.code, worst["file"], worst["verdict"], best["verdict"]) == (1, "sliding.bvh", "fail", "pass")
    assert (best["frames"], best["fps"], best["in_place"]) == (69, 30.0, False)
    assert best["depicted_speed_cm_s"] == pytest.approx(110, abs=1)
    assert {"slide_cm_s", "ground_offset_cm", "ground_spread_cm"} <= best.keys()
    assert best["legs"][0]["joints"] == ["LeftUpLeg", "LeftLeg", "LeftFoot", "LeftToeBase"]
    assert best["legs"][0]["contacts"][1] == pytest.approx([30, 49], abs=2)
    assert {"code", "leg", "frame", "value", "message", "command"} <= worst["findings"][0].keys()
    assert files_in(".") == ["clean.bvh", "sliding.bvh"]


@pytest.mark.skipif(os.name == "nt", reason="splits the command as a POSIX shell does")
def test_check_reads_every_take_and_its_command_fixes_the_right_one(takeforge):
    path = put_two_takes("it's two.glb")
    worst, best = json.loads(takeforge("check", path, "--json").out)
    assert (worst["take"], best["take"]) == ("a/b", "clean")
    assert len(json.loads(takeforge("check", path, "--take", "clean", "--json").out)) == 1
    assert takeforge(*shlex.split(worst["findings"][0]["command"])[1:]).code == 0
    assert takeforge("check", "it's two_FootLocked.glb").code == 0


def test_all_takes_get_an_output_each(takeforge):
    assert takeforge("footlock", put_two_takes("two.glb"), "--all-takes", "-o", "out", "--format", "bvh").code == 0
    assert files_in("out") == ["two_a_b_FootLocked.bvh", "two_clean_FootLocked.bvh"]


def test_takes_that_are_left_out_are_warned_of(takeforge):
    assert "of 2 in the file" in takeforge("footlock", put_two_takes("two.glb")).out
    assert "of 2 in the file" not in takeforge("footlock", "two.glb", "--take", "clean").out


def test_saved_contacts_can_be_given_back(takeforge):
    put_clip("a.bvh"), put_clip("b.bvh")
    takeforge("check", "a.bvh", "b.bvh", "--save-contacts", "kept")
    assert files_in("kept") == ["a.contacts.json", "b.contacts.json"]
    assert takeforge("footlock", "a.bvh", "--contacts", "kept/a.contacts.json").code == 0


def test_resume_does_not_work_on_a_replaced_input_twice(takeforge):
    put_clip("a.bvh")
    for _ in range(2):
        assert takeforge("retime", "a.bvh", "--factor", "2", "--overwrite", "--resume").code == 0
    assert tf.load("a.bvh").frames == 35


def test_shards_reports_merge_into_the_whole(takeforge):
    for number in range(5):
        put_clip(f"clips/{number}.bvh", travel=1.15 if number % 2 else 1.0)
    for shard in (1, 2, 3):
        takeforge("check", "clips", "--shard", f"{shard}/3", "--report", f"reports/{shard}.json")
    merged = takeforge("merge", "reports/*.json", "--csv", "all.csv")
    assert (merged.code, merged.out) == (1, takeforge("check", "clips").out)
    with Path("all.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["verdict"] for row in csv.DictReader(file)] == ["fail"] * 2 + ["pass"] * 3
    partial = takeforge("merge", "reports/1.json", "reports/3.json")
    assert partial.code == 2
    assert "shard 2/3" in partial.err


def test_a_report_that_cannot_be_written_does_not_cost_the_results(takeforge):
    done = takeforge("check", put_clip("a.bvh", travel=1.0), "--csv", "a.bvh/report.csv")
    assert done.code == 2
    assert "Verdict" in done.out


def test_a_file_that_only_happens_to_have_an_outputs_name_is_kept(takeforge):
    put_clip("clips/walk.bvh"), put_clip("clips/walk.fbx", travel=1.0)
    takeforge("footlock", "clips", "--format", "fbx", "--suffix=")
    assert Path("clips/walk.fbx").read_bytes() == clip_bytes(1.0, ".fbx")


def test_a_fix_repeats_what_the_check_was_told(takeforge):
    done = takeforge("check", put_clip("a.bvh"), "--unit", "cm", "--in-place", "no", "--max-slide", "5")
    assert "takeforge footlock a.bvh --unit cm --in-place no\n" in done.out


def test_of_merged_reports_the_last_word_on_a_file_counts(takeforge):
    takeforge("check", put_clip("a.bvh"), "--report", "good.json")
    Path("a.bvh").unlink()
    takeforge("check", "a.bvh", "--report", "gone.json")
    for reports, verdict in ((["good.json", "gone.json"], "error"), (["gone.json", "good.json"], "fail")):
        assert [summary["verdict"] for summary in json.loads(takeforge("merge", *reports, "--json").out)] == [verdict]


@pytest.mark.parametrize(
    "edit", [('"fps": 30.0', '"fps": "30"'), ('"fps": 30.0', '"fps": NaN'), ('"file"', '"x"'), ("]\n", "")]
)
def test_a_damaged_report_is_refused_by_name(takeforge, edit):
    takeforge("check", put_clip("a.bvh"), "--report", "r.json")
    Path("r.json").write_text(Path("r.json").read_text().replace(*edit))
    done = takeforge("merge", "r.json")
    assert done.code == 2
    assert done.err.startswith("takeforge: r.json: not ")


def test_the_fix_for_an_absurd_scale_mends_it(takeforge):
    tf.save(tf.load(put_clip("a.bvh", travel=1.0), unit="m"), "giant.fbx")
    (finding,) = json.loads(takeforge("check", "giant.fbx", "--json").out)[0]["findings"]
    assert (finding["code"], finding["value"]) == ("scale", pytest.approx(8500))
    takeforge(*finding["command"].split()[1:])
    assert takeforge("check", "giant.glb").code == 0


@pytest.mark.parametrize("words", [["check"], ["footlock", "--all-takes"]])
def test_a_refusal_that_holds_for_every_take_of_a_file_is_said_once(takeforge, words):
    result = takeforge(*words, put_two_takes("two.glb"), "--left-foot", "Nowhere", "--right-foot", "RightFoot")
    assert (result.err.count("Nowhere"), result.out.count("Nowhere")) == (1, 1)
    assert " and 1 more]" in result.out
    assert "2 takes: 2 could not be done." in result.out


def test_markers_leave_a_bvh_alone_under_overwrite(takeforge):
    source = put_clip("walk.bvh")
    before = source.stat()
    assert takeforge("markers", source, "--overwrite").out.startswith("walk.bvh -> walk.markers.json\n")
    assert (source.stat().st_ino, source.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_bonemap_reads_both_files_as_retarget_would(takeforge):
    put_two_takes("two.glb")
    assert takeforge("bonemap", "two.glb", "--take", "a/b", "--to", "two.glb", "--to-take", "clean").code == 0
    assert "jog" in takeforge("bonemap", "two.glb", "--to", "two.glb", "--to-take", "jog").err


def test_a_decimal_comma_in_a_path_is_not_taken_for_a_height(takeforge):
    Path("path.json").write_text('{"version": 1, "points": [[0, 0], [20,5, 150]]}')
    assert "decimal point" in takeforge("gait", put_clip("walk.bvh"), "--path", "path.json").err
