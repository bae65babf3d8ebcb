import json
import os
import unicodedata
from pathlib import Path

import pytest

import takeforge_maya as tf
from tests.library import put_clip

SMOOTH = 'version = 1\n[[step]]\ntool = "smooth"\n'
CHECKED = SMOOTH + '[[step]]\ntool = "check"\n'


@pytest.fixture
def shards(takeforge):
    """Run some shards of a recipe over four clean clips, each a second later than the one before."""
    for name in "bcde":
        put_clip(f"clips/{name}.bvh", travel=1.0)
    clock = iter(range(1, 100))

    def run(*parts, recipe=CHECKED):
        Path("r.toml").write_text(recipe)
        for part in parts:
            takeforge("run", "r.toml", "clips", "-o", "out", "--shard", part)
            os.utime(f"out/takeforge-report-{part.replace('/', '-of-')}.json", (0, next(clock)))

    return run


@pytest.mark.parametrize(("recipe", "code"), [(CHECKED, 1), (SMOOTH, 0)])
def test_defects_give_the_exit_code_of_a_plain_run(takeforge, shards, recipe, code):
    put_clip("clips/c.bvh")
    shards("1/2", "2/2", recipe=recipe)
    assert takeforge("merge", "out").code == takeforge("run", "r.toml", "clips", "-o", "plain").code == code


def test_a_shard_of_an_older_recipe_is_missing(takeforge, shards):
    shards("1/2", "2/2")
    shards("1/2", recipe=CHECKED.replace('"smooth"', '"smooth"\ncutoff = 9'))
    done = takeforge("merge", "out")
    assert (done.code, "another recipe" in done.err) == (2, True)
    with pytest.warns(UserWarning, match="incomplete"):
        tf.merge_reports(sorted(Path("out").glob("*.json")))


def test_a_rename_between_shards_is_noticed(takeforge, shards):
    shards("1/2")
    Path("clips/e.bvh").rename("clips/a.bvh")
    shards("2/2")
    assert takeforge("merge", "out").code == 2


def test_a_renamed_folder_is_noticed_too(takeforge):
    put_clip("clips/a/walk.bvh", travel=1.0), put_clip("clips/b/walk.bvh")
    takeforge("check", "clips", "--shard", "1/2", "--report", "1.json")
    Path("clips/a").rename("clips/c")
    takeforge("check", "clips", "--shard", "2/2", "--report", "2.json")
    assert takeforge("merge", "1.json", "2.json").code == 2


@pytest.mark.parametrize("reports", [["*.json"], ["1.json", "all.json"]])
def test_an_earlier_merge_does_not_outvote_a_new_report(takeforge, reports):
    takeforge("check", put_clip("a.bvh", travel=1.0), "--report", "1.json")
    takeforge("merge", "1.json", "--report", "all.json")
    takeforge("check", put_clip("a.bvh"), "--report", "1.json")
    assert takeforge("merge", *reports, "--report", "all.json").code == 1


@pytest.mark.parametrize("reports", ["out", "out/*.json"])
def test_a_full_rerun_in_other_shards_replaces_the_old_ones(takeforge, shards, reports):
    put_clip("clips/gone.bvh")
    shards("1/3", "2/3", "3/3")
    Path("clips/gone.bvh").unlink()
    shards("1/2")
    assert takeforge("merge", reports).code == 2
    shards("2/2")
    done = takeforge("merge", reports, "--json")
    assert (done.code, len(json.loads(done.out))) == (0, 4)


@pytest.mark.parametrize("rule", ['match = "*run*"\nsmooth.cutoff = 9', 'match = "run"\nexclude = true'])
def test_a_rule_that_matches_nothing_is_warned_of(takeforge, rule):
    Path("r.toml").write_text(f"{SMOOTH}[[clip]]\n{rule}")
    assert "No input matches" in takeforge("run", "r.toml", put_clip("walk.bvh"), "-o", "out").err
    with pytest.warns(UserWarning, match="No input matches"):
        tf.run_recipe("r.toml", "walk.bvh", "out")
    assert "No input matches" not in takeforge("run", "r.toml", "walk.bvh", put_clip("run.bvh"), "-o", "out").err


def test_a_rule_matches_a_name_as_macos_spells_it(takeforge):
    put_clip(unicodedata.normalize("NFD", "clips/café.bvh")), put_clip("clips/walk.bvh")
    Path("r.toml").write_text(f'{SMOOTH}[[clip]]\nmatch = "café"\nexclude = true', encoding="utf-8")
    assert len(json.loads(takeforge("run", "r.toml", "clips", "-o", "out", "--json").out)) == 1
