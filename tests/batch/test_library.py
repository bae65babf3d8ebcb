import ctypes
import os
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest

import takeforge_maya as tf
from takeforge_maya.batch.backend import Backend
from takeforge_maya.batch.planning import Destination, plan_jobs
from takeforge_maya.batch.runner import run_jobs
from tests import figures
from tests.library import clip_bytes, files_in, put_clip, put_two_takes

LOCK = {"version": 1, "step": [{"tool": "footlock"}]}


@pytest.fixture(autouse=True)
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "abcd":
        put_clip(f"clips/{name}.bvh")


def redone(recipe=LOCK, **options):
    summaries = tf.run_recipe(recipe, "clips", "out", **options)
    return sorted(Path(summary["file"]).stem for summary in summaries if "resumed" not in summary)


def test_a_rerun_does_only_what_is_missing_or_changed():
    assert redone() == list("abcd")
    os.utime("clips/d.bvh", (0, 0))
    assert redone() == []
    Path("out/a.bvh").unlink()
    put_clip("clips/b.bvh", travel=1.0)
    Path("out/c.bvh").write_bytes(clip_bytes())
    assert redone() == list("abc")
    assert redone({**LOCK, "clip": [{"match": "d", "footlock": {"ground_snap": "take"}}]}) == ["d"]
    assert redone(resume=False) == list("abcd")


def test_a_changed_target_or_a_broken_record_is_done_again():
    recipe = {"version": 1, "step": [{"tool": "retarget", "to": str(put_clip("rig.bvh"))}]}
    redone(recipe)
    put_clip("rig.bvh", travel=1.0)
    assert redone(recipe) == list("abcd")
    for record, text in zip(Path("out/.takeforge").iterdir(), ["", "[]", "{}", '{"orders": 1'], strict=True):
        record.write_text(text)
    assert redone(recipe) == list("abcd")


def test_old_drafts_of_a_killed_run_are_removed_but_another_shards_are_not():
    Path("out").mkdir()
    old, fresh = Path("out/.takeforge-1.part"), Path("out/.takeforge-2.part")
    old.touch(), fresh.touch()
    os.utime(old, (0, time.time() - 3600))
    redone()
    assert (old.exists(), fresh.exists()) == (False, True)


def process_pool():
    if os.name == "nt" and hasattr(ctypes.windll.ntdll, "wine_get_version"):
        pytest.skip("under wine, any ProcessPoolExecutor hangs on the empty message that wakes it")
    return ProcessPoolExecutor(1, mp_context=get_context("spawn"))


@pytest.mark.parametrize("pool", [lambda: ThreadPoolExecutor(2), process_pool])
def test_any_executor_gives_the_same_summaries(pool):
    seen = []
    with pool() as executor:
        summaries = tf.run_recipe(LOCK, "clips", "out", executor=executor, progress=lambda *call: seen.append(call[1:]))
    assert summaries == tf.run_recipe(LOCK, ["clips"], "out", resume=False)
    assert seen == [(1, 4), (2, 4), (3, 4), (4, 4)]


class Deadly(Backend):
    def load(self, path, **reading):
        if path.stem == "b":
            os._exit(9)
        return super().load(path, **reading)


def test_a_dead_worker_costs_its_file_alone():
    summaries = run_jobs(plan_jobs(tf.load_recipe(LOCK), ["clips"], Destination("out"), Deadly()).jobs, jobs=2)
    assert [summary["verdict"] for summary in summaries] == ["pass", "error", "pass", "pass"]
    assert "exit code 9" in summaries[1]["error"]
    assert files_in("out") == ["a.bvh", "c.bvh", "d.bvh"]


class Careless(Backend):
    def save(self, takes, path):
        return super().save(
            [figures.with_root_path(take, lambda root: np.add(root, [0, 10, 0])) for take in takes], path
        )


def test_the_report_measures_the_file_and_not_the_take_in_memory():
    (summary,) = run_jobs(plan_jobs(tf.load_recipe(LOCK), ["clips/a.bvh"], Destination("out"), Careless()).jobs)
    assert [note["code"] for note in summary["findings"]] == ["float"]
    assert "a.bvh" in summary["findings"][0]["command"]


class Buggy(Backend):
    def load(self, path, **reading):
        return 1 / 0 if path.stem == "b" else super().load(path, **reading)


def test_a_fault_of_our_own_costs_its_file_alone():
    summaries = run_jobs(plan_jobs(tf.load_recipe(LOCK), ["clips"], Destination("out"), Buggy()).jobs)
    assert [summary["verdict"] for summary in summaries] == ["pass", "error", "pass", "pass"]
    assert "Unexpected ZeroDivisionError" in summaries[1]["error"]


def test_overrides_go_by_file_folder_and_take():
    put_two_takes("clips/two.glb"), put_clip("clips/old/a.bvh")
    recipe = {
        "version": 1,
        "read": {"all_takes": True},
        "write": {"format": "bvh"},
        "step": [{"tool": "retime", "factor": 2, "enabled": False}],
        "clip": [
            {"match": ["A", "clean"], "retime": {"enabled": True}},
            {"match": "old/*", "retime": {"factor": 4}},
            {"match": "?.bvh", "read": {"fps": 60}},
            {"match": ["c", "d"], "exclude": True},
        ],
    }
    summaries = tf.run_recipe(recipe, "clips", "out")
    assert {Path(s["output"]).as_posix(): (s["frames"], s["fps"]) for s in summaries} == {
        "out/a.bvh": (35, 60),
        "out/b.bvh": (69, 60),
        "out/old/a.bvh": (18, 60),
        "out/two_clean.bvh": (35, 30),
        "out/two_a_b.bvh": (69, 30),
    }


def test_shards_split_the_library_whatever_their_number():
    for count in (1, 3, 6):
        shards = [tf.check_files("clips", shard=(index, count)) for index in range(1, count + 1)]
        assert sorted(Path(summary["file"]).stem for shard in shards for summary in shard) == list("abcd")


def test_check_files_takes_limits_and_reading_keywords():
    (summary,) = tf.check_files("clips/a.bvh", ignore="slide, root-speed", fps=31)
    assert [note["code"] for note in summary["findings"]] == ["frame-rate"]


def test_a_recipe_applies_to_a_take_in_memory():
    take = replace(figures.sliding_walk(seconds=2.3)[0], name="walk")
    steps = [{"tool": "footlock"}, {"tool": "markers"}]
    result = tf.apply_recipe(take, {"version": 1, "step": steps})
    assert result.report.before.slide_cm_s > 10 * result.report.after.slide_cm_s
    assert [step["tool"] for step in result.report.facts["steps"]] == ["footlock", "markers"]
    assert "markers" in result.documents


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_neither_repeats_an_input_nor_hides_one():
    Path("clips/again").symlink_to(Path("clips").absolute())
    with pytest.warns(UserWarning, match="clips/again.* is a link to clips"):
        assert len(tf.check_files(["clips", "clips/again/a.bvh"])) == 4
    with pytest.raises(tf.TakeForgeError, match="replace an input"):
        tf.run_recipe(LOCK, "clips/a.bvh", "clips/again")


def test_a_moved_library_is_up_to_date_and_reported_by_its_new_paths():
    def run(folder):
        step = {"tool": "retarget", "to": f"{folder}/rig.bvh"}
        recipe = {"version": 1, "step": [step, {"tool": "check", "rates": [60]}]}
        return tf.run_recipe(recipe, f"{folder}/a.bvh", f"{folder}/out")[0]

    put_clip("clips/rig.bvh")
    run("clips")
    Path("clips").rename("moved")
    summary = run("moved")
    assert summary["resumed"]
    assert (Path(summary["file"]), Path(summary["output"])) == (Path("moved/a.bvh"), Path("moved/out/a.bvh"))
    assert summary["findings"][0]["command"] == f"takeforge retime {summary['output']} --fps 60"
