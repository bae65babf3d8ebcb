import pytest
from hypothesis import given
from hypothesis import strategies as st

from takeforge_maya.ui.contact_editor import ContactEditor
from takeforge_maya.ui.look import BAD, GOOD
from takeforge_maya.ui.plants import EditedPlant, Plants
from takeforge_maya.ui.qt import Qt, QtCore
from tests.ui.hands import QTest, at, click, drag, wheel

WALK = Plants(
    100,
    ("left", "right"),
    (
        EditedPlant("left", 10, 30, slide_cm_s=0.2),
        EditedPlant("left", 60, 80, slide_cm_s=25.0),
        EditedPlant("right", 35, 55),
    ),
)
CYCLE = Plants(31, ("left", "right"), (EditedPlant("left", 5, 20), EditedPlant("right", 20, 36)), period=30)


@pytest.fixture
def timeline(application):
    widget = ContactEditor()
    widget.resize(660, 80)
    widget.show_plants(WALK, 1001)
    widget.show()
    widget.picks, widget.edits = [], []
    widget.frame_picked.connect(lambda frame: widget.picks.append(frame))
    widget.edited.connect(lambda leg: widget.edits.append(windows(widget, leg)))
    yield widget
    widget.close()


def windows(timeline, leg):
    return [(plant.start, plant.stop) for plant in timeline.plants.of_leg(leg)]


def test_a_click_goes_to_the_scene_frame_and_edits_nothing(timeline):
    click(timeline, at(timeline, "left", 20.5))
    assert timeline.selected.start == 10
    click(timeline, at(timeline, "left", 45.5))
    assert (timeline.picks, timeline.edits, timeline.selected) == ([1021, 1046], [], None)


def test_bars_are_coloured_by_slide(timeline):
    image = timeline.grab().toImage()
    assert [image.pixelColor(at(timeline, "left", row)) for row in (13, 63)] == [GOOD, BAD]


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        (30, 41, [(10, 41), (60, 80)]),
        (10, 4, [(4, 30), (60, 80)]),
        (30, 95, [(10, 60), (60, 80)]),  # up to its neighbour
        (80, 140, [(10, 30), (60, 100)]),  # up to the end of the take
        (10, 50, [(29, 30), (60, 80)]),  # never to nothing
        (40.5, 50, [(10, 30), (40, 50), (60, 80)]),  # an empty stretch gets a new plant
        (50.5, 5, [(10, 30), (30, 51), (60, 80)]),
    ],
)
def test_a_drag_is_one_edit(timeline, start, end, expected):
    drag(timeline, at(timeline, "left", start), at(timeline, "left", end))
    assert timeline.edits == [expected]


def test_dragging_inside_a_bar_scrubs(timeline):
    drag(timeline, at(timeline, "left", 15.5), at(timeline, "left", 25.5))
    assert timeline.picks[-1] == 1026 and len(set(timeline.picks)) > 1 and not timeline.edits


def test_the_delete_key_removes_the_selected_plant(timeline):
    click(timeline, at(timeline, "left", 70))
    for _ in range(2):
        QTest.keyClick(timeline, Qt.Key.Key_Delete)
    assert timeline.edits == [[(10, 30)]]


def test_zoom_keeps_the_frame_under_the_pointer_and_a_middle_drag_pans(timeline):
    point = at(timeline, "left", 70.5)
    wheel(timeline, point, 5, Qt.KeyboardModifier.ControlModifier)
    assert timeline.strip.row(point.x()) == 70 and timeline.strip.view[0] > 40
    drag(timeline, point, point + QtCore.QPoint(round(5 * timeline.strip.row_width), 0), Qt.MouseButton.MiddleButton)
    assert timeline.strip.row(point.x()) == 65 and not timeline.edits


def test_a_plant_across_the_seam_is_dragged_by_either_half(timeline):
    timeline.show_plants(CYCLE, 1)
    drag(timeline, at(timeline, "right", 6), at(timeline, "right", 9))
    drag(timeline, at(timeline, "right", 20), at(timeline, "right", 17))
    assert windows(timeline, "right") == [(17, 39)]


def test_the_seam_is_read_from_a_summary():
    plant = {"start": 20, "stop": 36, "slide_cm_s": 1.0, "height_cm": 0.0, "intended_slide": False}
    legs = [{"name": "left", "plants": [plant], "contacts": [[0, 6], [20, 31]]}]
    assert Plants.from_summary({"frames": 31, "legs": legs}).period == 30


@given(st.sampled_from([WALK, CYCLE]), st.lists(st.tuples(st.integers(0, 2), st.booleans(), st.integers(-50, 150))))
def test_no_edits_make_plants_overlap_or_leave_the_take(plants, edits):
    for which, moves_start, edge in edits:
        old = plants.plants[which % len(plants.plants)]
        new = plants.fitted(old, *((edge, old.stop) if moves_start else (old.start, edge)))
        plants = plants.without(old).plus(new)
    for leg in plants.legs:
        own = plants.of_leg(leg)
        rows = [row for plant in own for row in range(plant.start, plant.stop)]
        assert len(rows) == len(set(rows))
        for plant in own:
            assert 0 <= plant.start < min(plant.stop, plants.frames)
            assert plant.stop <= max(plants.frames, plant.start + (plants.period or 0))
