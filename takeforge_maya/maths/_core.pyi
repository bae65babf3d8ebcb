from collections.abc import Callable
from typing import Any

from takeforge_maya.maths.arrays import Floats, Ints

# rotations.pyx
def dot_vectors(a: Floats, b: Floats, out: Floats) -> None: ...
def multiply_quaternions(a: Floats, b: Floats, out: Floats) -> None: ...
def rotate_vectors(a: Floats, b: Floats, out: Floats) -> None: ...
def shortest_arcs(a: Floats, b: Floats, out: Floats) -> None: ...
def quaternions_from_rotvecs(rotvecs: Floats, out: Floats) -> None: ...
def rotvecs_from_quaternions(rotations: Floats, out: Floats) -> None: ...

# euler.pyx
def quaternions_from_euler(angles: Floats, first: int, middle: int, last: int, out: Floats) -> None: ...
def continuous_euler(track: Floats, first: int, middle: int, last: int, angles: Floats) -> None: ...
def patch_euler(track: Floats, first: int, middle: int, last: int, angles: Floats) -> None: ...

# kinematics.pyx
def forward_kinematics(
    parents: Ints,
    needed: Ints,
    slots: Ints,
    rotations: Floats,
    translations: Floats,
    scratch: Floats,
    positions_out: Floats,
    rotations_out: Floats,
) -> None: ...
def turn_joint(rotations: Floats, joint: int, turns: Floats) -> None: ...

# filters.pyx
def convolve_symmetric(values: Floats, taps: Floats, out: Floats) -> None: ...
def lower_to_envelope(slopes: Floats, values: Floats) -> None: ...

# banded.pyx
def fit_banded(
    values: Floats,
    value_weights: Floats,
    steps: Floats,
    step_weights: Floats,
    bends: Floats,
    stiffness: Floats,
    upper: Floats,
    curve: Floats,
) -> None: ...

# numbers.pyx
def parse_rows(text: bytes, start: int, rows: Floats) -> tuple[int, int, int]: ...
def format_rows(rows: Floats, text: bytearray) -> int: ...

# channels.pyx
def poses_from_channels(
    values: Floats, columns: Ints, orders: Ints, offsets: Floats, rotations: Floats, translations: Floats
) -> None: ...
def update_channels(wanted: Floats, columns: Ints, steps_per_unit: float, values: Floats) -> None: ...
def all_finite(values: Floats) -> bool: ...
def mark_turned(before: Floats, after: Floats, turned: Ints) -> None: ...
def mark_moved(before: Floats, after: Floats, moved: Ints) -> None: ...

# contacts.pyx
def vote_on_drift(
    velocities: Floats,
    heights: Floats,
    ceiling: Floats,
    level_speed: float,
    drift: Floats,
    gate: Floats,
    scatter: Floats,
    pull_to_rest: float,
    votes: Floats,
    weights: Floats,
) -> None: ...
def clear_slow_turns(
    edges: Ints, moving: Ints, rotations: Floats, reach: int, least_cosine: float, flat: Ints
) -> None: ...
def decode_margins(evidence: Floats, switch_cost: float, margins: Floats) -> None: ...
def pivot_slips(points: Floats, held: Ints, ground: Floats, slips: Floats) -> None: ...

# chain.pyx
LINK_DOUBLES: int

def pose_chain(
    positions: Floats,
    rotations: Floats,
    hinges: Floats,
    gains: Floats,
    centres: Floats,
    aims: Floats,
    foot_turns: Floats,
    scratch: Floats,
    turns: Floats,
) -> None: ...

# reach.pyx
def aim_foot(
    hips: Floats,
    ankles: Floats,
    balls: Floats,
    rotations: Floats,
    left: Floats,
    offsets: Floats,
    turns: Floats,
    foot: Floats,
) -> None: ...
def heel_lifts(foot: Floats, longest: Floats, ball_down: Ints, damping: float, most: float, lifts: Floats) -> None: ...
def roll_arms(foot: Floats, rolls: Floats) -> None: ...
def deepen_drops(foot: Floats, longest: Floats, planted: Ints, drops: Floats) -> None: ...
def rolls_to_reach(foot: Floats, distances: Floats, wanted: Floats, damping: float, rolls: Floats) -> None: ...
def roll_turns(
    turns: Floats, toe_rotations: Floats, axes: Floats, rolls: Floats, feet: Floats, toes: Floats
) -> None: ...
def turn_about_ball(points: Floats, turns: Floats, out: Floats) -> None: ...

# two_bone.pyx
def knee_terms(positions: Floats, knee_rotations: Floats, hinge: Floats, out: Floats) -> None: ...
def pose_two_bones(
    positions: Floats, rotations: Floats, hinge: Floats, bends: Floats, aims: Floats, foot_turns: Floats, turns: Floats
) -> None: ...

# retarget.pyx
def carry_rotations(source: Floats, drivers: Ints, matrices: Floats, rest: Floats, out: Floats) -> None: ...
def transfer_rotations(
    source_parents: Ints,
    needed: Ints,
    source: Floats,
    facing: Floats,
    parents: Ints,
    wanted: Ints,
    drivers: Ints,
    blends: Floats,
    offsets: Floats,
    rest: Floats,
    source_world: Floats,
    world: Floats,
    out: Floats,
) -> None: ...
def measure_roll(rotations: Floats, joint: int, rest: Floats, axis: Floats, angles: Floats) -> None: ...
def rolls_about(axis: Floats, angles: Floats, rolls: Floats) -> None: ...
def roll_joint(rotations: Floats, joint: int, rolls: Floats, parent_rolls: Floats) -> None: ...
def place_joint(
    rotations: Floats,
    translations: Floats,
    joint: int,
    parent_positions: Floats,
    parent_rotations: Floats,
    positions: Floats,
    world_rotations: Floats,
) -> None: ...

# toes.pyx
def bend_toes(
    depths: Floats,
    ankle_rotations: Floats,
    side: Floats,
    balls: Floats,
    tips: Floats,
    toe_rotations: Floats,
    bends: Floats,
) -> None: ...

# steering.pyx
def steer(path_bends: Floats, loads: Floats, limits: Floats, gain: float, strays: Floats) -> None: ...

# fbx_keys.pyx
def sample_fbx_keys(
    ticks: Ints, values: Floats, flags: Ints, numbers: Ints, ticks_per_second: float, times: Ints, out: Floats
) -> None: ...

# fbx.pyx
def check_fbx_block(content: bytes, at: int, word: int, max_depth: int, max_records: int) -> tuple[int, int]: ...

class FbxDecoder:
    content: bytes
    def __init__(
        self,
        content: bytes,
        word: int,
        max_values: int,
        packed: Callable[..., Any],
        decode_text: Callable[[bytes], str],
    ) -> None: ...
    def block(self, at: int, limit: int) -> list[tuple[str, int, int, int, int]]: ...
    def rows(self, at: int, limit: int, path: tuple[str, ...]) -> list[tuple[Any, ...]]: ...
    def values(self, start: int, limit: int, count: int) -> tuple[Any, ...]: ...

# skin.pyx
def skin_vertices(
    points: Floats, binds: Ints, weights: Floats, matrices: Floats, posed: Floats, strongest: Ints
) -> None: ...
def triangle_areas(points: Floats, triangles: Ints, owners: Ints, areas: Floats) -> None: ...
def measure_gaps(positions: Floats, rotations: Floats, *packed_pairs_scratch_and_results: Floats | float) -> None: ...

# nudges.pyx
def gather_demands(
    screws: Floats,
    freedoms: Ints,
    moved_by: Floats,
    frames: Ints,
    joints: Ints,
    wrenches: Floats,
    misses: Floats,
    weights: Floats,
    slopes: Floats,
    used: Ints,
    blocks: Floats,
    pulls: Floats,
) -> None: ...
def solve_chained_blocks(blocks: Floats, ties: Floats, values: Floats, scratch: Floats) -> None: ...

# polygons.pyx
def cut_polygons(vertices: Floats, corners: Ints, sizes: Ints, ring: Ints, triangles: Ints) -> None: ...

# obj.pyx
def scan_obj(text: bytes, vertices: Floats, corners: Ints, sizes: Ints) -> tuple[int, int, int, int, int]: ...

# mesh_tree.pyx
def grow_tree(vertices: Floats, triangles: Ints, scratch: Ints, ordered: Ints, links: Ints, boxes: Floats) -> int: ...

# mesh_queries.pyx
def drop_points(arrays: tuple[Any, ...], points: Floats, heights: Floats, normals: Floats) -> None: ...
def follow_surface(arrays: tuple[Any, ...], path: Floats, height: float, step: float, heights: Floats) -> None: ...
def cast_segments(arrays: tuple[Any, ...], starts: Floats, spans: Floats, shares: Floats) -> None: ...
def nearest_points(arrays: tuple[Any, ...], points: Floats, floors: Floats, nearest: Floats) -> None: ...

# key_fit.pyx
def fit_keys(
    samples: Floats, weights: Floats, frames: Ints, pinned: Ints, straight: Ints, band: Floats, solved: Floats
) -> None: ...
def sample_keys(frames: Ints, values: Floats, arriving: Floats, leaving: Floats, samples: Floats) -> None: ...
def mark_extremes(curve: Floats, least_swing: float, marks: Ints) -> None: ...
def world_misses(
    true_positions: Floats,
    true_rotations: Floats,
    positions: Floats,
    rotations: Floats,
    points: Floats,
    planted: Ints,
    carried: Ints,
    shares: Floats,
    angle_limit: float,
    free_limit: float,
    planted_limit: float,
    slide_limit: float,
    shifts: Floats,
    misses: Floats,
) -> None: ...
