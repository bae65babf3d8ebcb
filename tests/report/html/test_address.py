"""The list, and the place that the address holds."""

import pytest

from takeforge_maya import foot_lock
from takeforge_maya.report.summary import failure
from tests import figures
from tests.report.html.pages import MARK_COLOUR, library, names, pixels, summary

expect = pytest.importorskip("playwright.sync_api").expect


def address(page):
    return "#" + page.url.partition("#")[2]


def test_back_and_reload_keep_the_take_frame_sort_and_filter(show):
    page = show(*library(30))
    page.get_by_label("Sort by Slide").click()
    page.get_by_role("button", name="Pass 30").click()
    page.get_by_role("searchbox").fill("clip2")
    order = names(page)
    visits = [("clip27", "11"), ("clip25", "22"), ("clip23", "33")]
    for name, frame in visits:
        page.get_by_title(f"clips/{name}.bvh").click()
        expect(page.locator("main h2")).to_contain_text(name)
        page.get_by_role("slider").fill(frame)
    for move, visit in ((page.reload, 2), (page.go_back, 1), (page.go_back, 0), (page.go_forward, 1)):
        move()
        expect(page.locator("main h2")).to_contain_text(visits[visit][0])
        expect(page.get_by_role("slider")).to_have_value(visits[visit][1])
        assert names(page) == order and order[0] == "clips/clip29.bvh" and len(order) == 11
        expect(page.get_by_role("button", name="Pass 30")).to_have_attribute("aria-pressed", "true")


def test_reload_keeps_the_finding_and_before_or_after(show):
    take = figures.sliding_walk()[0]
    page = show(summary("a.bvh", take), summary("b.bvh", take, foot_lock))
    page.keyboard.press("n")
    page.reload()
    expect(page.locator(".note[aria-current=true]")).to_be_visible()
    assert pixels(page, "The skeleton", MARK_COLOUR)[0] > 50
    page.keyboard.press("ArrowDown")
    page.get_by_role("button", name="Before").click()
    page.reload()
    expect(page.get_by_role("button", name="Before")).to_have_attribute("aria-pressed", "true")


def test_a_link_finds_its_take_in_a_report_that_was_made_again(show):
    clips = library(3)
    walk, run = (clips[0] | {"file": "café & co/#1 100%.fbx", "take": take} for take in ("walk", "run"))
    page = show(walk, run, *clips)
    page.keyboard.press("ArrowDown")
    link = address(page)
    moved = [each | {"file": "D:\\shots\\cafe\u0301 & co\\#1 100%.fbx"} for each in (run, walk)]
    for remade in ([*clips, run, walk], [*clips, *moved]):
        expect(show(*remade, address=link).locator("main h2")).to_contain_text("100%.fbx · run")
    broken = [failure(run["file"], "No legs.", take) for take in ("walk", "run")]
    expect(show(*clips, *broken, address=link).locator("main")).to_contain_text("No legs.")
    for stale in (link, "#2"):
        expect(show(walk, *clips, address=stale).locator("main")).to_contain_text("Take not found")


def test_takes_of_one_name_have_links_of_their_own(show):
    (clip,) = library(1)
    page = show(clip, clip | {"slide_cm_s": 77.7})
    page.keyboard.press("ArrowDown")
    page.reload()
    expect(page.locator(".figures")).to_contain_text("77.7")


def test_a_garbled_address_still_opens_the_take(show):
    page = show(*library(2), address="#file=clip1.bvh&frame=1e9&sort=x&verdict=y&show=z&finding=%")
    expect(page.get_by_role("slider")).to_have_value("59")
    assert len(names(page)) == 2


def test_sorting_or_filtering_takes_the_list_to_its_top(show):
    page = show(*library(80))
    for change in (page.get_by_label("Sort by Slide").click, lambda: page.get_by_role("searchbox").fill("clip")):
        assert page.locator("#scroller").evaluate("list => (list.scrollTop = 900, list.scrollTop)") == 900
        change()
        assert page.locator("#scroller").evaluate("list => list.scrollTop") == 0


def test_the_filter_knows_verdicts_findings_and_the_takes_of_an_error(show):
    broken = [failure("hero.fbx", "No legs.", take) for take in ("idle", "jump", "crouch")]
    page = show(*broken, summary("cafe\u0301.bvh", figures.sliding_walk()[0]), *library(1))
    wanted = dict.fromkeys(("fail", "failed", "Sliding feet", "slide", "café"), "cafe\u0301.bvh")
    for text, name in (wanted | {"crouch": "hero.fbx", "error": "hero.fbx", "pass": "clips/clip0.bvh"}).items():
        page.get_by_role("searchbox").fill(text)
        assert names(page) == [name], text
    page.get_by_role("button", name="Fail 1").click()
    expect(page.locator("#no-match")).to_contain_text("No take under Fail matches “pass”.")
    page.get_by_role("button", name="Show all takes").click()
    assert len(names(page)) == 3 and page.locator("#no-match").is_hidden()
