"""The stand-in's transform maths against matrices and vertices that Maya itself computed."""

import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.host.scenes import euler, matrix, set_vector
from tests.standin.fixtures import one_reading

pytestmark = one_reading

MAYA_ORDER_OF_FBX = (0, 3, 1, 4, 2, 5)
TICKS_A_FRAME = 46186158000 / 24


@pytest.fixture
def oracle(shared):
    return lambda name: (shared / "maya-oracles" / name).read_text(encoding="latin-1")


def numbers(text):
    return np.array([float(word) for word in text.replace(",", " ").replace("yes", "1").replace("no", "0").split()])


def ma_nodes(text):
    """Per node its type, name, parent, and the text of each attribute's value."""
    for kind, name, rest, body in re.findall(r'createNode (\w+) (?:-s )?-n "(.+?)"(.*?);\n((?:\t.*\n)*)', text):
        values = dict(re.findall(r'setAttr[^"\n]*"\.([\w\[\]]+)" (?:-type "\w+" )?(?:"xform" )?([^;"]*);', body))
        yield kind, name, "".join(re.findall(r'-p "(.+?)"', rest)), values


@pytest.mark.parametrize(("name", "count"), [("UsdExportSkeletonAtSceneRoot.ma", 3), ("bindTransformsExport.ma", 4)])
def test_oriented_joints_stand_where_maya_bound_them(maya, oracle, name, count):
    checked = 0
    for kind, node, parent, values in ma_nodes(oracle(name)):
        if kind in ("joint", "transform"):
            maya.createNode(kind, name=node, **({"parent": parent} if parent else {}))
            for short, attribute in (("t", "translate"), ("r", "rotate"), ("s", "scale"), ("jo", "jointOrient")):
                if short in values:
                    maya.setAttr(f"{node}.{attribute}", *numbers(values[short]).tolist())
            if "bps" in values:
                assert matrix(node).ravel() == pytest.approx(numbers(values["bps"]), abs=1e-6)
                checked += 1
    assert checked == count


def test_poses_with_mixed_rotate_orders_chain_up_to_mayas_world_matrices(maya, oracle):
    text = oracle("pymel_skel.ma")
    nodes = {name: values for _, name, _, values in ma_nodes(text)}
    checked = 0
    for pose in ("FBX_AMFlexStance", "FBX_AMTStance", "bindPose1"):
        entries = {int(key[3:-1]): numbers(value) for key, value in nodes[pose].items() if key.startswith("xm[")}
        parents = {
            int(child): above for above, child in re.findall(rf'"{pose}\.m\[(\d+)\]" "{pose}\.p\[(\d+)\]"', text)
        }
        bound = {int(index): joint for joint, index in re.findall(rf'"(\w+)\.bps" "{pose}\.wm\[(\d+)\]"', text)}
        for index, entry in entries.items():
            joint = maya.createNode("joint", name=f"{pose}_{index}")
            for attribute, values in (("scale", entry[:3]), ("rotate", entry[3:6]), ("translate", entry[7:10])):
                set_vector(f"{joint}.{attribute}", values)
            for attribute, turn in (("rotateAxis", entry[25:29]), ("jointOrient", entry[29:33])):
                set_vector(f"{joint}.{attribute}", euler(Rotation.from_quat(turn))[0])
            maya.setAttr(f"{joint}.rotateOrder", int(entry[6]))
        for index in entries.keys() & parents.keys():
            maya.parent(f"{pose}_{index}", f"{pose}_{parents[index]}", relative=True)
        for index in entries:
            if stored := nodes[bound[index]]["bps"] if index in bound else nodes[pose].get(f"wm[{index}]"):
                assert matrix(f"{pose}_{index}").ravel() == pytest.approx(numbers(stored), abs=1e-5)
                checked += 1
    assert checked == 302


class Fbx:
    """Just enough of an ASCII FBX file."""

    def __init__(self, text):
        found = re.findall(r'\n\t(\w+): (\d+), "\w+::(.*?)", "(\w*)" \{\n(.*?)\n\t\}', text, re.DOTALL)
        self.objects = {key: (kind, name, body) for kind, key, name, _, body in found}
        self.links = re.findall(r'C: "O[OP]",(\d+),(\d+)(?:, "(.*?)")?', text)

    def of_kind(self, kind):
        return [key for key, (own, _, _) in self.objects.items() if own == kind]

    def under(self, owner, kind, label=""):
        return [
            child for child, above, own in self.links if (above, own) == (owner, label) and child in self.of_kind(kind)
        ]

    def array(self, key, name):
        return numbers(re.search(rf"\b{name}: \*\d+ \{{\s*a: ([^}}]*)", self.objects[key][2])[1])

    def value(self, key, name, default, frame=0):
        found = re.search(rf'P: "{name}", .*",(.*)', self.objects[key][2])
        value = numbers(found[1]) if found else np.array(default, dtype=float)
        for curve_node in self.under(key, "AnimationCurveNode", name):
            for index, axis in enumerate("XYZ"):
                for curve in self.under(curve_node, "AnimationCurve", f"d|{axis}"):
                    held = np.searchsorted(self.array(curve, "KeyTime"), (frame + 0.01) * TICKS_A_FRAME) - 1
                    value[index] = self.array(curve, "KeyValueFloat")[max(held, 0)]  # the oracles' keys are stepped
        return value

    def build(self, maya, frame=0, owner="0", parent=None):
        for key in self.under(owner, "Model"):
            is_mesh = bool(self.under(key, "Geometry"))
            node = maya.createNode("transform" if is_mesh else "joint", name=self.objects[key][1], parent=parent)
            self._pose(maya, key, node, frame)
            if not is_mesh:
                set_vector(f"{node}.jointOrient", np.radians(self.value(key, "PreRotation", [0] * 3)))
                maya.setAttr(f"{node}.segmentScaleCompensate", bool(self.value(key, "InheritType", [0])[0] == 2))
            if parent and not is_mesh:
                maya.connectAttr(f"{parent}.scale", f"{node}.inverseScale")
            self.build(maya, frame, key, node)

    def _pose(self, maya, key, node, frame):
        for attribute, name in (
            ("translate", "Lcl Translation"),
            ("rotate", "Lcl Rotation"),
            ("scale", "Lcl Scaling"),
            ("rotatePivot", "RotationPivot"),
            ("rotatePivotTranslate", "RotationOffset"),
            ("scalePivot", "ScalingPivot"),
            ("scalePivotTranslate", "ScalingOffset"),
        ):
            maya.setAttr(f"{node}.{attribute}", *self.value(key, name, [attribute == "scale"] * 3, frame).tolist())
        post = Rotation.from_euler("xyz", self.value(key, "PostRotation", [0] * 3), degrees=True)
        set_vector(f"{node}.rotateAxis", euler(post.inv())[0])
        maya.setAttr(f"{node}.rotateOrder", MAYA_ORDER_OF_FBX[int(self.value(key, "RotationOrder", [0])[0])])

    def vertices(self, geometry):
        points = self.array(geometry, "Vertices").reshape(-1, 3)
        return np.c_[points, np.ones(len(points))]


def obj_vertices(text):
    return numbers(" ".join(re.findall(r"^v (.*)", text, re.MULTILINE))).reshape(-1, 3)


@pytest.mark.parametrize("name", ["maya_rotation_order", "maya_post_rotate_order", "maya_pivots"])
def test_rotate_orders_rotate_axis_and_pivots_give_mayas_vertices(maya, oracle, name):
    fbx = Fbx(oracle(f"{name}_7500_ascii.fbx"))
    fbx.build(maya)
    meshes = [fbx.vertices(*fbx.under(key, "Geometry")) @ matrix(fbx.objects[key][1]) for key in fbx.of_kind("Model")]
    assert np.vstack(meshes)[:, :3] == pytest.approx(obj_vertices(oracle(f"{name}.obj")), abs=1e-5)


@pytest.mark.parametrize("frame", range(8))
def test_scale_compensation_gives_mayas_skinned_vertices(maya, oracle, frame):
    fbx = Fbx(oracle("maya_mixed_inherit_mode_7700_ascii.fbx"))
    fbx.build(maya, frame)
    rest = fbx.vertices(*fbx.of_kind("Geometry"))
    skinned = np.zeros_like(rest)
    for cluster in fbx.of_kind("Deformer"):
        for joint in fbx.under(cluster, "Model"):
            rows = fbx.array(cluster, "Indexes").astype(int)
            skinning = fbx.array(cluster, "Transform").reshape(4, 4) @ matrix(fbx.objects[joint][1])
            skinned[rows] += fbx.array(cluster, "Weights")[:, None] * rest[rows] @ skinning
    expected = obj_vertices(oracle(f"maya_mixed_inherit_mode_{frame}.obj"))
    assert skinned[:, :3] / skinned[:, 3:] == pytest.approx(expected, abs=1e-5)
