import csv
import io
from dataclasses import replace

import takeforge_maya as tf
from takeforge_maya.report.spreadsheet import as_csv
from takeforge_maya.report.summary import failure, summarise, worst_first
from takeforge_maya.report.table import as_table
from takeforge_maya.report.text import as_text, fact_rows
from tests import figures


def checked(file, travel=1.0, **changes):
    take = replace(figures.sliding_walk(travel, seconds=2.3)[0], origin=file, **changes)
    return summarise(take, tf.check_take(take))


def test_worst_first():
    still = summarise(figures.stand(), tf.check_take(figures.stand())) | {"file": "still"}
    summaries = [checked("clean"), still, checked("bad", 1.15), failure("broken", "why"), checked("worse", 1.3)]
    assert [summary["file"] for summary in worst_first(summaries)] == ["broken", "worse", "bad", "still", "clean"]


def test_names_stay_text_in_a_spreadsheet():
    summary = checked('=cmd|"a, b"\n.bvh', name="-1") | {"ground_offset_cm": -1.5}
    text = as_csv([summary, failure("@x", "+why")])
    good, bad = csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline=""))
    assert (good["file"], good["take"], good["ground_offset_cm"]) == ('\'=cmd|"a, b"\n.bvh', "'-1", "-1.5")
    assert (bad["file"], bad["error"], bad["verdict"]) == ("'@x", "'+why", "error")


def test_names_cannot_steer_the_terminal():
    summary = checked("a\x1b[2J\n.bvh")
    assert "a\\x1b[2J\\n.bvh" in as_text(summary)
    assert "\x1b" not in as_table([summary, summary])


def test_the_table_lines_up_under_wide_letters():
    _, wide, narrow, _, totals = as_table([checked("歩く.bvh"), checked("walk.bvh")]).splitlines()
    assert wide.replace("歩く", "walk") == narrow
    assert totals == "2 takes: 2 passed."


def test_facts_are_shown_with_their_units():
    facts = {"travel_cm": 12.3456, "root_added": True, "residual_degrees": dict.fromkeys("abcdef", 1.0), "x": None}
    assert fact_rows(facts) == [
        ("Travel", "12.346 cm"),
        ("Root added", "yes"),
        ("Residual", "a: 1 degrees, b: 1 degrees, c: 1 degrees, d: 1 degrees, and 2 more"),
    ]
