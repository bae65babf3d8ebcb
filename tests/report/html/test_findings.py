"""Findings on the page: what comes first, and what a click on one shows."""

from dataclasses import replace

import numpy as np
import pytest

from takeforge_maya import check_take
from tests import figures
from tests.report.html.pages import MARK_COLOUR, pixels, summary

expect = pytest.importorskip("playwright.sync_api").expect

COMMAND = "takeforge footlock 'my walk.bvh'"


def with_command(made):
    return made | {"findings": [note | {"command": COMMAND} for note in made["findings"]]}


def with_spike(joint):
    take = figures.walk()[0]
    translations = take.translations.copy()
    translations[40, take.skeleton.index(joint), 1] += 20
    return replace(take, translations=translations)


def test_verdict_findings_limits_and_one_fix_come_first(show):
    made = with_command(summary("my walk.bvh", figures.sliding_walk(seconds=32)[0]))
    page = show(made)
    slides = [note for note in made["findings"] if note["code"] == "slide"]
    assert len(slides) > 60 and page.locator(".note:visible").count() == 2
    expect(page.locator(".fix code")).to_have_text([COMMAND])
    for part in (".badge", ".fix", ".stage"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    expect(page.locator(".note:visible", has_text="root travels")).to_contain_text("1.5\u00d7 the limit of 10 %")
    expect(page.locator(".note:visible", has_text="foot slides")).to_contain_text(f"{slides[0]['limit']:.3g} cm/s")
    page.get_by_role("button", name=f"Sliding ({len(slides)})").click()
    assert page.locator(".note:visible").count() == len(made["findings"])


def test_a_slide_marks_its_foot_and_its_plant(show):
    page = show(summary("walk.bvh", figures.sliding_walk()[0]))
    drawings = ("The skeleton", "Footprints", "Foot height")
    assert [pixels(page, drawing, MARK_COLOUR)[0] for drawing in drawings] == [0, 0, 0]
    page.locator(".note:visible", has_text="foot slides").click()
    assert min(pixels(page, drawing, MARK_COLOUR)[0] for drawing in drawings) > 50


def test_a_spike_marks_the_joint_that_it_names(show):
    places = []
    for joint in ("LeftHand", "RightHand"):
        take = with_spike(joint)
        made = summary("spike.bvh", take)
        named = {"code": "spike", "frame": 40, "joint": take.skeleton.index(joint)}
        assert made["preview"]["after"]["named_joints"] == [named]
        page = show(made)
        page.locator(".note", has_text=joint).click()
        count, x = pixels(page, "The skeleton", MARK_COLOUR)
        assert count > 50
        places.append(x)
    assert abs(places[0] - places[1]) > 30


def skidding_every_ten_seconds():
    def skid(path):
        return path + np.outer(np.cumsum(np.arange(len(path)) % 300 > 280), [0, 0, 1.2])

    return figures.with_root_path(figures.walk(seconds=200)[0], skid)


def test_every_finding_of_a_long_take_can_be_reached(show):
    made = summary("long.bvh", skidding_every_ten_seconds())
    page, reached = show(made), []
    for _ in made["findings"]:
        page.keyboard.press("n")
        assert pixels(page, "The skeleton", MARK_COLOUR)[0] > 50
        reached.append(int(page.get_by_role("slider").input_value()))
    assert len(reached) >= 20 and sorted(reached) == sorted(note["frame"] for note in made["findings"])


def test_a_report_saved_without_limits_joints_or_moments_is_shown_and_says_what_it_lacks(show):
    take = skidding_every_ten_seconds()
    made = summary("long.bvh", take)
    view = made["preview"]["after"]
    del view["named_joints"], view["excerpts"][1:]
    for leg in view["legs"]:
        del leg["knee"]
    pop = {"code": "knee-pop", "message": "A pop.", "leg": "left", "value": 40.0, "severity": 10.0, "command": "a"}
    made["findings"] = [pop | {"frame": view["excerpts"][0]["start"]}, pop | {"frame": take.frames - 1, "command": "b"}]
    page = show(made)
    page.keyboard.press("n")
    expect(page.locator(".note:visible").first).to_contain_text("10.0\u00d7 the limit of 4 cm")
    assert pixels(page, "The skeleton", MARK_COLOUR)[0] > 50
    page.keyboard.press("n")
    expect(page.locator("main")).to_contain_text(f"no pose for frame {take.frames - 1}")
    assert pixels(page, "The skeleton", MARK_COLOUR)[0] == 0
    expect(page.locator(".fix code")).to_have_text(["a", "b"])


def test_the_fix_is_copied_by_its_button_or_its_key(show):
    page = show(with_command(summary("my walk.bvh", figures.sliding_walk()[0], check_take)))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    for copy in (page.get_by_role("button", name="Copy").click, lambda: page.keyboard.press("c")):
        page.evaluate("navigator.clipboard.writeText('')")
        copy()
        assert page.evaluate("navigator.clipboard.readText()") == COMMAND
