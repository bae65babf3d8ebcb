"""What the page shows, in a real browser."""

from dataclasses import replace

import numpy as np
import pytest

from takeforge_maya import check_take, foot_lock
from takeforge_maya.motion.result import Report, Result
from takeforge_maya.report.summary import failure, summarise
from tests import figures
from tests.report.html.pages import BEFORE_COLOUR, LEFT_COLOUR, names, pixels, summary

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

HOSTILE = "</script><!--<img src=x onerror=\"document.title='ran'\">$script \u2028 &amp; 歩き"


def test_four_hundred_takes_sort_filter_and_open_on_demand(show):
    one = summary("", figures.walk(seconds=2)[0])
    takes = [one | {"file": f"clip{index}.bvh", "slide_cm_s": float(index * 7 % 399)} for index in range(399)]
    page = show(failure("broken.fbx", "It is cut short."), *takes)
    expect(page.locator("main")).to_contain_text("It is cut short.")
    page.get_by_label("Sort by Slide").click()
    assert (names(page)[0], names(page)[-1]) == ("clip56.bvh", "broken.fbx")
    page.get_by_label("Sort by Take").click()
    assert names(page)[1:12] == [f"clip{index}.bvh" for index in range(11)]
    page.get_by_role("button", name="Error 1").click()
    assert names(page) == ["broken.fbx"]
    page.get_by_role("button", name="All 400").click()
    page.get_by_role("searchbox").fill("CLIP39")
    assert len(names(page)) == 10
    page.locator("tbody tr").first.click()
    page.keyboard.press("ArrowDown")
    expect(page.locator("main h2")).to_contain_text("clip390.bvh")
    assert page.locator("canvas").count() == 4


def test_names_stay_text(show):
    made = summary(HOSTILE.replace("/", "|"), replace(figures.sliding_walk()[0], name=HOSTILE))
    made["findings"][0] |= {"message": HOSTILE, "code": HOSTILE, "command": HOSTILE}
    made["preview"]["after"]["legs"][0]["name"] = HOSTILE
    page = show(made | {"facts": {HOSTILE: HOSTILE, "odd": np.nan}, "slide_cm_s": np.inf}, failure(HOSTILE, HOSTILE))
    assert HOSTILE in page.locator(".message").all_text_contents()
    assert HOSTILE in page.locator(".fix code").all_text_contents()
    assert names(page)[1] == HOSTILE
    assert page.locator("img").count() == 0 and page.title().endswith("TakeForge report")
    page.keyboard.press("ArrowDown")
    page.reload()
    expect(page.locator("main")).to_contain_text("What went wrong")


def test_the_scrubber_findings_and_play_move_the_skeleton(show):
    made = summary("walk.bvh", figures.sliding_walk()[0])
    page = show(made)
    slider, readout = page.get_by_role("slider"), page.locator("output")
    slider.fill("30")  # the left foot has just landed, ahead of the body
    ahead = pixels(page, "The skeleton", LEFT_COLOUR)[1]
    slider.fill("48")  # and is about to leave, behind it
    assert pixels(page, "The skeleton", LEFT_COLOUR)[1] < ahead - 20
    page.locator("button.note").first.click()
    frame = made["findings"][0]["frame"]
    expect(readout).to_contain_text(f"frame {frame} ")
    page.keyboard.press("ArrowRight")
    expect(readout).to_contain_text(f"frame {frame + 1} ")
    page.get_by_role("button", name="Play").click()
    expect(readout).not_to_contain_text(f"frame {frame + 1} ")


def test_before_is_overlaid_until_it_is_switched_off(show):
    page = show(summary("walk.bvh", figures.sliding_walk()[0], foot_lock))
    both = [pixels(page, drawing, BEFORE_COLOUR)[0] for drawing in ("Footprints", "Foot height")]
    page.get_by_role("button", name="After").click()
    after = [pixels(page, drawing, BEFORE_COLOUR)[0] for drawing in ("Footprints", "Foot height")]
    assert both[0] > after[0] + 100 and both[1] > after[1] + 100


def test_zoomed_charts_scrub_a_shorter_stretch(show):
    page = show(summary("walk.bvh", figures.walk()[0]))
    charts = page.get_by_role("img", name="Foot height")
    for _ in range(6):
        charts.dispatch_event("wheel", {"deltaY": -100, "ctrlKey": True})
    charts.click(position={"x": charts.bounding_box()["width"] - 15, "y": 50})
    assert 20 < int(page.get_by_role("slider").input_value()) < 35  # of 120


def test_a_long_take_is_reached_through_its_overview(show):
    made = summary("long.bvh", figures.walk(seconds=120)[0])
    page = show(made)
    overview = page.get_by_role("img", name="Slide over the whole take")
    overview.click(position={"x": overview.bounding_box()["width"] - 5, "y": 30})
    expect(page.locator("output")).to_contain_text(f"frame {made['preview']['after']['excerpts'][-1]['stop'] - 1} ")


def test_one_frame_another_length_no_legs_and_no_preview_are_all_shown(show):
    walk = figures.walk()[0]
    legless = replace(walk, translations=walk.translations * 0)
    page = show(
        summary("pose.bvh", figures.stand(frames=1)),
        summary("cut.bvh", walk, lambda take: Result(take.pick(slice(30, 70)), Report("cut"))),
        summary("point.bvh", legless, lambda take: Result(take, Report("convert"))),
        summarise(walk, check_take(walk)) | {"file": "bare.bvh"},
    )
    for name, modes in (("cut.bvh", ["Before", "After"]), ("point.bvh", []), ("bare.bvh", [])):
        page.keyboard.press("ArrowDown")
        expect(page.locator("main h2")).to_contain_text(name)
        assert page.locator(".transport .choices button").all_text_contents() == modes


def test_an_empty_report_says_so(show):
    expect(show().locator("main")).to_contain_text("no takes")
