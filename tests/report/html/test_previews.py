import base64
import json
import zlib
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from takeforge_maya import check_take, foot_lock, retime
from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take
from takeforge_maya.motion.result import Report, Result
from takeforge_maya.report.html.excerpts import EXCERPTS, MAX_DRAWN_JOINTS, choose_excerpts, with_moments
from takeforge_maya.report.html.notes import MAX_NOTES, groups
from takeforge_maya.report.html.previews import preview
from tests import figures


def unpack(packed):
    planes = np.frombuffer(zlib.decompress(base64.b64decode(packed["data"])), np.uint8).reshape(4, -1)
    unsigned = (planes.astype(np.int64) << np.array([[0], [8], [16], [24]])).sum(axis=0)
    bends = np.where(unsigned % 2, -(unsigned + 1) // 2, unsigned // 2).reshape(-1, packed["samples"])
    return bends.cumsum(axis=1).cumsum(axis=1).T * packed["precision"]


def test_a_preview_is_plain_json_and_holds_the_joints_to_two_millimetres():
    take = figures.walk()[0]
    shown = preview(take, check_take(take))
    assert json.loads(json.dumps(shown, allow_nan=False)) == shown and "before" not in shown
    (excerpt,) = shown["after"]["excerpts"]
    points = unpack(excerpt["poses"]).reshape(take.frames, -1, 3)
    np.testing.assert_allclose(points[:, : len(take.skeleton)], figures.world(take)[0], atol=0.2)


def test_a_planted_foot_has_the_speed_of_its_slide_and_none_once_locked():
    take, plants = figures.sliding_walk(travel=1.1, speed=110)
    shown = preview(take, foot_lock(take))
    before, after = (unpack(shown[key]["excerpts"][0]["feet"]) for key in ("before", "after"))
    flat = (plants["left"] > 0.3) & (plants["left"] < 0.6)
    np.testing.assert_allclose(before[flat, 1], 11, atol=0.2)
    assert shown["in_step"] and np.median(after[flat, 1]) < 1


def test_a_footprint_is_drawn_only_from_frames_in_which_the_foot_is_down():
    take, truth = figures.walk(speed=130)
    view = preview(take, check_take(take))["after"]
    plants = view["excerpts"][0]["plants"]
    assert len(plants) >= 8
    for plant in plants:
        assert np.isfinite(truth[view["legs"][plant["leg"]]["name"]][plant["held"]]).all()


def test_an_in_place_take_is_laid_along_its_ground():
    take = figures.with_root_path(figures.walk(speed=110)[0], lambda path: path * [1, 1, 0])
    view = preview(take, check_take(take))["after"]
    forward = unpack(view["excerpts"][0]["poses"])[:, 3 * view["root"] + 2]
    np.testing.assert_allclose(forward[-1] - forward[0], 110 * take.seconds, rtol=0.02)


def test_only_takes_of_one_duration_are_in_step():
    take = figures.walk()[0]
    assert preview(take, retime(take, fps=60))["in_step"]
    assert not preview(take, Result(take.pick(slice(0, 60)), Report("cut")))["in_step"]


def test_a_long_take_is_small_and_shows_where_it_slides():
    def skid(path):
        return path + np.outer(np.clip(np.arange(len(path)) - 12_000, 0, 40), [0, 0, 0.8])

    take = figures.with_root_path(figures.walk(seconds=600)[0], skid)
    shown = preview(take, check_take(take))
    assert len(json.dumps(shown)) < 40_000
    assert any(excerpt["start"] <= 12_020 < excerpt["stop"] for excerpt in shown["after"]["excerpts"])
    assert abs(np.argmax(shown["after"]["overview"]) - 240 * 12_020 / take.frames) < 2


@given(st.integers(1, 500_000), st.sampled_from([0.1, 24, 120]), st.lists(st.integers(0, 600_000)))
def test_excerpts_lie_within_the_take_and_never_overlap(frames, fps, wanted):
    excerpts = choose_excerpts(0, frames, fps, wanted)
    edges = [edge for excerpt in excerpts for edge in excerpt]
    assert edges == sorted(edges) and edges[0] >= 0 and edges[-1] <= frames
    assert len(excerpts) <= EXCERPTS and all(start < stop for start, stop in excerpts)
    assert not wanted or wanted[0] >= frames or any(start <= wanted[0] < stop for start, stop in excerpts)


def test_a_crowd_of_joints_without_legs_is_thinned():
    count = 300
    rest = Pose(np.tile([0.0, 0, 0, 1], (count, 1)), np.tile([0.0, 1, 0], (count, 1)))
    take = Take(
        Skeleton(("",) * count, range(-1, count - 1), rest), 30.0, rest.rotations[None], rest.translations[None]
    )
    view = preview(take, Result(replace(take), Report("convert")))["after"]
    assert (len(view["parents"]), view["legs"]) == (MAX_DRAWN_JOINTS, [])


def test_of_too_many_findings_the_worst_of_each_kind_are_kept():
    findings = [{"code": "slide", "message": f"slide {size}.", "value": size} for size in range(10, 5000)]
    findings.append({"code": "spike", "message": "the only spike", "value": 0.1})
    slides, spikes = groups(findings)
    assert (slides["count"], len(slides["notes"]), slides["notes"][0]["message"]) == (
        4990,
        MAX_NOTES - 1,
        "slide 4999.",
    )
    assert spikes["notes"][0]["message"] == "the only spike"


@given(st.integers(1, 20_000), st.sampled_from([0.1, 24, 120]), st.lists(st.integers(0, 21_000)), st.integers(0, 9000))
def test_every_wanted_frame_is_in_exactly_one_excerpt(frames, fps, scattered, run):
    wanted = [*scattered, *range(0, run, 10)]
    excerpts = with_moments(choose_excerpts(0, frames, fps, wanted), 0, frames, fps, wanted)
    cover = np.zeros(frames, int)
    for start, stop in excerpts:
        assert 0 <= start < stop <= frames and stop - start <= max(60 * fps + 1, 10)
        cover[start:stop] += 1
    assert cover.max() == 1 and cover[[frame for frame in wanted if frame < frames]].all()


def test_a_slide_states_the_limit_that_it_passed():
    """The limits are for an 85 cm leg, as this one is to within a tenth."""
    creeping = figures.with_root_path(figures.stand(frames=300), lambda path: path + np.outer(range(300), [0.1, 0, 0]))
    for take, limit, unit in ((figures.sliding_walk(speed=80, travel=1.2)[0], 8, "cm/s"), (creeping, 12.5, "cm")):
        slide = next(note for note in check_take(take, in_place="no").report.findings if note.code == "slide")
        assert slide.limit_unit == unit and abs(slide.limit / limit - 1) < 0.1


def test_a_report_without_limits_gets_only_those_that_follow_from_its_severities():
    notes = [{"code": code, "message": "", "value": -12.0, "severity": 4.8} for code in ("sink", "slide", "scale")]
    assert [group["notes"][0]["limit"] for group in groups(notes)] == ["2.5 cm", None, None]
