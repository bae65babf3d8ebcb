"""The drawings, and the keys that work them."""

import numpy as np
import pytest

import takeforge_maya
from takeforge_maya import foot_lock
from tests import figures, sets
from tests.report.html.pages import LEFT_COLOUR, library, picture, pixels, summary

expect = pytest.importorskip("playwright.sync_api").expect

DRAWINGS = ("The skeleton", "Footprints", "Foot height")
COUNT_SOLID_BLUE = """canvas => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((alpha, at) => at % 4 === 3 && alpha > 180 && data[at - 1] > data[at - 3] + 80).length;
}"""


def test_space_plays_whichever_button_was_pressed_last(show):
    page = show(*library(3))
    page.get_by_label("Sort by Slide").click()
    for label in ("Pause", "Play"):
        page.keyboard.press(" ")
        expect(page.locator(".play")).to_have_text(label)
        expect(page.locator("th[aria-sort]")).to_have_attribute("aria-sort", "descending")


def test_keys_alone_filter_open_and_move_each_view(show):
    page = show(*library(3))
    page.keyboard.type("/clip2\n")
    expect(page.locator("main h2")).to_contain_text("clip2")
    for drawing in DRAWINGS:
        page.keyboard.press("Tab")
        page.get_by_role("img", name=drawing).focus()
        seen = [picture(page, drawing)]
        for key in "+d":
            page.keyboard.press(key)
            seen.append(picture(page, drawing))
        assert len(set(seen)) == 3, drawing
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Copy the fix")


def test_zoom_stays_from_before_to_after(show):
    page = show(summary("walk.bvh", figures.sliding_walk()[0], foot_lock))
    page.get_by_role("slider").fill("60")
    plain = [picture(page, drawing) for drawing in DRAWINGS]
    for drawing in DRAWINGS * 3:
        page.get_by_role("img", name=drawing).dispatch_event("wheel", {"deltaY": -100, "ctrlKey": True})
    zoomed = [picture(page, drawing) for drawing in DRAWINGS]
    for mode in ("Before", "After", "Both"):
        page.get_by_role("button", name=mode).click()
    assert [picture(page, drawing) for drawing in DRAWINGS] == zoomed and not set(zoomed) & set(plain)
    page.keyboard.press("0")
    assert [picture(page, drawing) for drawing in DRAWINGS] == plain


def test_drawings_follow_a_switch_to_dark_mode(show):
    page = show(*library(1))
    page.emulate_media(color_scheme="dark")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    switched = [picture(page, drawing) for drawing in DRAWINGS]
    assert [pixels(page, drawing, LEFT_COLOUR)[0] for drawing in DRAWINGS] == [0, 0, 0]
    page.reload()
    page.wait_for_selector("canvas")
    assert [picture(page, drawing) for drawing in DRAWINGS] == switched


def test_on_the_spot_the_current_plant_stands_out(show):
    """Each foot in turn steps to a new place within 10 cm, twenty times."""
    random, time = np.random.default_rng(0), np.arange(600) / 30
    feet = {}
    for side, x, lag in (("Left", 12, 0.0), ("Right", -12, 0.5)):
        step, phase = np.divmod(time + lag, 1)
        swing = np.clip((phase - 0.6) / 0.4, 0, 1)[:, None]
        spots = random.uniform(-10, 10, (23, 3)) * [1, 0, 1] + [x, figures.ANKLE_HEIGHT, 0]
        here, there = spots[step.astype(int)], spots[step.astype(int) + 1]
        lift = np.sin(np.pi * swing) * [0, 15, 0]
        feet[side] = (here + (there - here) * swing + lift, figures.pitched(time * 0))
    page = show(summary("dance.bvh", figures.posed(figures.stand(600, crouch=10).translations[:, 0], feet)))
    page.get_by_role("slider").fill("309")
    plan = page.get_by_role("img", name="Footprints")
    planted = plan.evaluate(COUNT_SOLID_BLUE)
    page.get_by_role("slider").fill("324")  # in the air, which leaves its outline and the faded prints
    assert planted > 3 * plan.evaluate(COUNT_SOLID_BLUE) > 0


def test_the_set_is_drawn_in_place_of_the_floor(show):
    take, ground = figures.walk()[0], sets.stairs(14, 58, first=40)[0]
    fitted = summary("steps.bvh", take, lambda take: takeforge_maya.fit_to_ground(take, ground))
    assert "ground" not in fitted["preview"]["before"]["excerpts"][0]
    drawn = picture(show(fitted), "The skeleton")
    del fitted["preview"]["after"]["excerpts"][0]["ground"]
    assert picture(show(fitted), "The skeleton") != drawn
