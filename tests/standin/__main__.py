"""What TakeForge makes of a rig, without Maya:  python -m tests.standin RIG.ma

It prints the skeleton that each control leads to, and the nodes that a lock would key. The exit code is 0 if all
controls lead to the skinned skeleton and every leg has its control, 1 if not, and 2 if the scene cannot be read.
"""

import argparse
import sys
from collections import Counter, defaultdict
from pathlib import Path

from tests import standin
from tests.standin import fidelity, maya_ascii
from tests.standin.graph import scene

_MOST_REASONS = 10


def skeletons_by_control():
    """The controls that lead to each skeleton; and those that lead to none, by their error."""
    from takeforge_maya.errors import TakeForgeError
    from takeforge_maya.host.character import CharacterFinder
    from takeforge_maya.host.controls.candidates import is_drawn_as_control
    from takeforge_maya.host.nodes import all_of_type

    finder, found, lost = CharacterFinder(), defaultdict(list), []
    for node in filter(is_drawn_as_control, all_of_type("transform")):
        try:
            found[finder.top_joint_for(node)].append(node.name)
        except TakeForgeError as error:
            lost.append(f"{node.name} -> none. {error}")
    return found, lost


def skins_a_mesh(joint):
    """Read from the scene itself, so that the product is not its own judge."""
    waiting = [taker for taker, _ in joint.outputs.get("worldMatrix[0]", ()) if taker.is_a("skinCluster")]
    for node in waiting:
        takers = {taker for fed in node.outputs.values() for taker, _ in fed}
        if any(taker.is_a("mesh") for taker in takers):
            return True
        waiting += [taker for taker in takers if not (taker.is_a("dagNode") or taker in waiting)]
    return False


def is_the_skinned_one(top):
    """A rig may be saved without its mesh. Then the largest skeleton stands for it."""
    from takeforge_maya.host.character import SceneCharacter, all_skeletons

    joints = {each: SceneCharacter.under(each) for each in all_skeletons()}
    joints = {each: [scene.find(own.nodes[joint].path) for joint in own.joints] for each, own in joints.items()}
    skinned = {each for each, own in joints.items() if sum(map(skins_a_mesh, own)) >= 7}
    return top in skinned if skinned else len(joints[top]) == max(map(len, joints.values()))


def lock_lines(top, is_rigged):
    """Lines to print, and whether every leg has its control. In a rig, the skeleton's own joints are none."""
    from takeforge_maya.errors import TakeForgeError
    from takeforge_maya.host.character import SceneCharacter
    from takeforge_maya.host.controls.candidates import is_drawn_as_control
    from takeforge_maya.host.controls.survey import BODY, survey
    from takeforge_maya.host.stored import controls_for
    from takeforge_maya.maya_data.flags import ReadingOptions

    character = SceneCharacter.under(top)
    try:
        found = survey(character, controls_for(character), ReadingOptions(), guess_up=True)
    except TakeForgeError as error:
        return [f"  nothing. {error}"], False
    lines = []
    for part in (BODY, *found.legs):
        pole = f" (pole, if needed: {found.poles[part].name})" if part in found.poles else ""
        lines.append(f"  {part}: {', '.join(node.name for node in found.nodes[part]) or 'NO CONTROL'}{pole}")
    bare = {node for node in character.nodes if is_rigged and not is_drawn_as_control(node)}
    return lines, all({*found.nodes[leg][:1]} - bare for leg in found.legs)


def report():
    """Prints on the open scene, and returns whether all is well."""
    from takeforge_maya.host.character import all_skeletons

    found, lost = skeletons_by_control()
    for line in [*(f"{name} -> {top.name}" for top, names in found.items() for name in names), *lost]:
        print(line)
    tops = list(found) or [top for top in all_skeletons() if is_the_skinned_one(top)]
    faults = [f"{len(lost)} controls lead to no skeleton"] * bool(lost) + ["there is no skeleton"] * (not tops)
    for top in tops:
        lines, has_legs = lock_lines(top, top in found)
        print(f"\nA lock on {top.name} would key:", *lines, sep="\n")
        faults += [f"{top.name} is not the skinned skeleton"] * (not is_the_skinned_one(top))
        faults += [f"a leg of {top.name} has no control"] * (not has_legs)
    if kinds := Counter(fidelity.unmodelled_nodes().values()):
        print("\nNot modelled:", ", ".join(f"{kind} ({count})" for kind, count in sorted(kinds.items())))
    for plug, source in fidelity.held_plugs().items():
        print(f"  {plug} holds its saved value, in place of {source}")
    for node, error in (scene.cache.faults or {}).items():
        print(f"  {scene.short_name(node)} ({node.type_name}) could not be evaluated: {error}")
    for reason, count in Counter(reason for _, reason in scene.skipped).most_common(_MOST_REASONS):
        print(f"Statements skipped ({count}): {reason}")
    print("\nFAILED: " + "; ".join(faults) if faults else "\nOK")
    return not faults


def main(arguments):
    parser = argparse.ArgumentParser(prog="python -m tests.standin", description=__doc__)
    parser.add_argument("rig", type=Path, help="a Maya ASCII scene")
    path = parser.parse_args(arguments).rig
    standin.install()
    try:
        with path.open("rb") as stream:
            if b"//Maya ASCII" not in stream.read(20):
                raise ValueError("it is not Maya ASCII. Save it as .ma")
        maya_ascii.open_scene(path, True)
    except (OSError, RuntimeError, ValueError) as error:
        parser.exit(2, f"{path}: {error}\n")
    return 0 if report() else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
