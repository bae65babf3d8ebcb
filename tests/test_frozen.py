"""The shared methods behave as those that `dataclass` would compile."""

import pickle
from dataclasses import FrozenInstanceError, asdict, field, replace

import pytest

from takeforge_maya.frozen import Frozen, Value


class Mark(Value):
    leg: str
    frame: int = 0


class Step(Mark):
    length: float = 1.0

    def __post_init__(self):
        object.__setattr__(self, "length", float(self.length))


class Bag(Frozen):
    items: list = field(default_factory=list)


def test_fields_come_by_position_by_name_or_by_default():
    assert asdict(Step("left", length="2")) == {"leg": "left", "frame": 0, "length": 2.0}
    assert repr(replace(Step("left", 3), length="4")) == "Step(leg='left', frame=3, length=4.0)"
    assert Bag().items == []
    assert Bag().items is not Bag().items


@pytest.mark.parametrize(
    ("values", "named"), [((), {}), (("left", 1, 2), {}), (("left",), {"leg": "right"}), (("left",), {"fram": 1})]
)
def test_a_missing_spare_repeated_or_unknown_field_is_refused(values, named):
    with pytest.raises(TypeError, match="Mark takes leg, frame"):
        Mark(*values, **named)


def test_nothing_can_be_changed():
    mark = Mark("left")
    with pytest.raises(FrozenInstanceError):
        mark.frame = 1
    with pytest.raises(FrozenInstanceError):
        del mark.leg


def test_only_values_of_one_class_are_equal():
    assert {Mark("left"), Mark("left", 0), pickle.loads(pickle.dumps(Mark("left")))} == {Mark("left")}
    assert Mark("left") != Mark("left", 1)
    assert Mark("left") != Step("left")
    assert Bag() != Bag()
