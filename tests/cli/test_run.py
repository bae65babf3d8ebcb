import json
from pathlib import Path

import pytest

import takeforge_maya as tf
from tests.library import files_in, put_clip

LOCK = 'version = 1\n[[step]]\ntool = "footlock"\n'
EXAMPLES = sorted((Path(__file__).parents[2] / "recipes").glob("*.toml"))


def recipe(text):
    Path("recipe.toml").write_text(text)
    return "recipe.toml"


def test_a_run_leaves_a_report_that_agrees_with_a_check_of_its_files(takeforge):
    put_clip("clips/a.bvh")
    assert takeforge("run", recipe(LOCK + '[[step]]\ntool = "markers"'), "clips", "-o", "out").code == 0
    assert files_in("out") == ["a.bvh", "a.markers.json", "takeforge-report.json"]
    (reported,) = json.loads(Path("out/takeforge-report.json").read_text())
    (checked,) = json.loads(takeforge("check", "out", "--json").out)
    assert reported["before"]["slide_cm_s"] > 10
    assert (reported["slide_cm_s"], reported["legs"]) == (checked["slide_cm_s"], checked["legs"])


def test_findings_set_the_exit_code_only_if_the_recipe_ends_in_a_check(takeforge):
    put_clip("a.bvh")
    smooth = 'version = 1\n[[step]]\ntool = "smooth"\n'
    assert takeforge("run", recipe(smooth), "a.bvh", "-o", "out").code == 0
    assert takeforge("run", recipe(smooth + '[[step]]\ntool = "check"'), "a.bvh", "-o", "out").code == 1


def test_a_step_that_undoes_the_lock_and_a_mistyped_clip_are_warned_of(takeforge):
    text = LOCK + '[[step]]\ntool = "smooth"\ncutoff = 1\n[[clip]]\nmatch = "wlak"\nsmooth.enabled = false'
    done = takeforge("run", recipe(text), put_clip("walk.bvh"), "-o", "out", "--json")
    assert "'smooth' after 'footlock' can bring slide back" in done.err
    assert "No input matches the [[clip]] 'wlak'" in done.err
    assert {"step-order", "slide-returned"} <= {note["code"] for note in json.loads(done.out)[0]["warnings"]}


def test_a_bad_recipe_stops_before_any_work(takeforge):
    done = takeforge(
        "run", recipe(LOCK + '[[clip]]\nmatch = "z"\nfootlock.method = "x"'), put_clip("a.bvh"), "-o", "out"
    )
    assert done.code == 2
    assert "recipe.toml: clip 1.footlock.method" in done.err
    assert not Path("out").exists()


def test_a_run_into_the_input_folder_is_refused(takeforge):
    put_clip("clips/a.bvh")
    assert "--overwrite" in takeforge("run", recipe(LOCK), "clips", "-o", "clips").err


def test_shards_share_a_folder_whose_reports_merge(takeforge):
    for name in "abc":
        put_clip(f"clips/{name}.bvh")
    for shard in range(1, 5):
        assert takeforge("run", recipe(LOCK), "clips", "-o", "clips/out", "--shard", f"{shard}/4").code == 0
    merged = takeforge("merge", "clips/out", "--json")
    assert merged.code == 0
    assert sorted(Path(summary["output"]).name for summary in json.loads(merged.out)) == ["a.bvh", "b.bvh", "c.bvh"]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_the_examples_leave_a_sliding_walk_without_findings(takeforge, example):
    tf.save(tf.load(put_clip("rig.bvh")).pick(slice(1)), "hero.fbx")
    settings = ["--set", "retarget.to=hero.fbx"] * ('"retarget"' in example.read_text())
    done = takeforge("run", example, put_clip("walk.bvh"), "-o", "out", "--json", *settings)
    assert (done.code, json.loads(done.out)[0]["findings"]) == (0, [])


def test_the_page_of_a_resumed_or_merged_run_is_that_of_a_fresh_one(takeforge):
    put_clip("clips/a.bvh")
    Path("clips/broken.bvh").write_text("HIERARCHY")
    words = ("run", recipe(LOCK), "clips", "-o", "out")
    takeforge(*words)
    assert '"preview"' not in takeforge(*words, "--html", "fresh.html", "--json").out
    takeforge(*words, "--html", "resumed.html")
    takeforge("merge", "out", "--html", "merged.html")
    fresh, resumed, merged = (Path(f"{name}.html").read_text("utf-8") for name in ("fresh", "resumed", "merged"))
    assert '"preview":{' in fresh
    assert fresh == resumed.replace(',"resumed":true', "") == merged.replace(',"resumed":true', "")


def test_shards_that_saw_different_libraries_do_not_merge_as_a_whole(takeforge):
    for name in "bcd":
        put_clip(f"library/{name}.bvh")
    takeforge("check", "library", "--shard", "1/2", "--report", "1.json")
    put_clip("library/a.bvh")  # now the second shard has b and d as well, and none has a or c
    takeforge("check", "library", "--shard", "2/2", "--report", "2.json")
    assert "saw other inputs" in takeforge("merge", "1.json", "2.json").err
    takeforge("check", "library", "--shard", "1/2", "--report", "1.json")
    assert "4 takes: 4 with defects" in takeforge("merge", "1.json", "2.json").out


@pytest.mark.parametrize("line", ['contacts = "side.json"', '[read]\nrig = "side.json"'])
@pytest.mark.parametrize(("text", "cause"), [('{"version": 1,}', "not valid JSON"), ("{}", 'needs a "version"')])
def test_a_broken_side_file_is_refused_once_before_any_work(takeforge, line, text, cause):
    put_clip("library/a.bvh"), put_clip("library/b.bvh")
    Path("side.json").write_text(text)
    result = takeforge("run", recipe(LOCK + line), "library", "-o", "out")
    assert (result.code, result.out, result.err.count(cause)) == (2, "", 1)
    assert not Path("out").exists()


@pytest.mark.parametrize("edit", [{"value": "8"}, {"message": ["slides"]}])
def test_an_edited_finding_is_refused_by_merge(takeforge, edit):
    takeforge("check", put_clip("library/a.bvh"), "--report", "1.json")
    (summary,) = json.loads(Path("1.json").read_text())
    Path("1.json").write_text(json.dumps([summary | {"findings": [summary["findings"][0] | edit]}]))
    assert "not a TakeForge report" in takeforge("merge", "1.json", "--csv", "a.csv", "--html", "a.html").err
