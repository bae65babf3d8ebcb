"""Animation layers: a blend node for each channel of each layer, with rotations added channel by channel."""

from tests.standin import mel
from tests.standin.cmds import command
from tests.standin.graph import is_locked, scene
from tests.standin.schema import output

ROOT = "BaseAnimation"


@output("animLayer", "foregroundWeight")
def _foreground(layer, _, time):
    return 0.0 if layer.stored("mute") else layer.get("weight", time)


@output("animLayer", "backgroundWeight")
def _background(layer, _, time):
    return 1.0 - layer.stored("override") * layer.get("foregroundWeight", time)


@output("animBlendNodeBase", "output", "outputX", "outputY", "outputZ")
def _blend(node, key, time):
    axis = key.removeprefix("output")
    return sum(node.get(f"input{side}{axis}", time) * node.get(f"weight{side}", time) for side in "AB")


@command
def animLayer(name=None, *, edit=False, query=False, attribute=None, layeredPlug=None, root=False, selected=None):
    if selected is not None:
        layer = scene.find(name)
        return bool(layer.stored("selected")) if query else scene.set_value(layer, "selected", selected)
    if query and root:
        return ROOT if scene.matches(ROOT) else None
    if query:
        found = _layered_plug(scene.find(name), *scene.find_plug(layeredPlug))
        return [found] if found and scene.readings.layered_plug_in_list else found
    if edit:
        return _add(scene.find(name), *scene.find_plug(attribute))
    if not scene.matches(ROOT):
        scene.create("animLayer", ROOT)
    layer = scene.create("animLayer", f"{scene.namespace}:{name}".lstrip(":"))
    scene.selection = [layer]  # as commands that make nodes may
    return layer.name


@mel.statement(r'animLayer "([\w:]+)"')
def _create(name):
    return animLayer(name)


@mel.statement(r'animLayer -edit -attribute "([\w:|.]+)" "([\w:]+)"')
def _add_attribute(attribute, name):
    return animLayer(name, edit=True, attribute=attribute)


def dissolve(layer):
    """As deleting a layer does: what lay below it feeds its channels again, and its curves go."""
    for blend in [giver for key, (giver, _) in layer.inputs.items() if key.startswith("blendNodes")]:
        for given, fed in [(key, each) for key, own in blend.outputs.items() if "output" in key for each in own]:
            axis = given.removeprefix("output")
            scene.disconnect(fed)
            if below := blend.inputs.get(f"inputA{axis}"):
                scene.connect(below, fed)
            else:
                scene.set_value(*fed, blend.stored(f"inputA{axis}"))
        for curve in [giver for key, (giver, _) in blend.inputs.items() if key.startswith("inputB")]:
            scene.remove(curve)
        scene.remove(blend)


@command
def delete(*names):
    for node in list(map(scene.find, names)):
        if node.is_a("animLayer"):
            dissolve(node)
        scene.remove(node)


mel.statement(r'delete "([\w:|]+)"')(delete)


def _layered_plug(layer, node, key):
    source = node.source(key)
    while source and source[0].is_a("animBlendNodeBase"):
        blend, axis = source[0], source[1].removeprefix("output")
        if blend.inputs["weightB"][0] is layer:
            return f"{blend.name}.inputB{axis}"
        source = blend.source(f"inputA{axis}")
    return None


def _add(layer, node, key):
    """Adding one rotation adds all three."""
    if _layered_plug(layer, node, key) or is_locked(node, key):
        return
    kind = node.attribute(key).kind
    stem, axes = (key[:-1], "XYZ") if key[:-1] == "rotate" else (key, [""])
    node_type = "Additive" + ("Rotation" if stem == "rotate" else {"angle": "DA", "linear": "DL", "double": ""}[kind])
    blend = scene.create(f"animBlendNode{node_type}", f"{node.name.rpartition(':')[2]}_{stem}_{layer.name}")
    for axis in axes:
        if is_locked(node, stem + axis):
            continue
        if below := node.inputs.get(stem + axis):
            scene.disconnect((node, stem + axis))
            scene.connect(below, (blend, f"inputA{axis}"))
        else:
            scene.set_value(blend, f"inputA{axis}", node.stored(stem + axis))
        scene.connect((blend, f"output{axis}"), (node, stem + axis))
    scene.connect((layer, "backgroundWeight"), (blend, "weightA"))
    scene.connect((layer, "foregroundWeight"), (blend, "weightB"))
    scene.connect((blend, "message"), (layer, f"blendNodes[{len(layer.inputs)}]"))
