// A preview from previews.py, unpacked.

const [HEEL, BALL, TOE] = [0, 1, 2];
const [HEIGHT, SPEED] = [0, 1];

/** The inverse of `pack` in packing.py: an array of samples for each column. */
async function unpack({ data, samples, precision }) {
  const deflated = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const count = planes.length / 4;
  return Array.from({ length: count / samples }, (_, column) => {
    let [slope, steps] = [0, 0];
    return Array.from({ length: samples }, (_, sample) => {
      const at = column * samples + sample;
      const unsigned =
        planes[at] | (planes[at + count] << 8) | (planes[at + 2 * count] << 16) | (planes[at + 3 * count] << 24);
      slope += (unsigned >>> 1) ^ -(unsigned & 1);
      steps += slope;
      return steps * precision;
    });
  });
}

/** From ground_grid.py: lines in cm from each point to the nearest in height of the next column, and of the next row. */
function groundLines(cell, [columns, heights, rows]) {
  const levels = new Map();
  const levelsAt = (column, row) => levels.get(`${column},${row}`) ?? [];
  heights.forEach((y, at) => levels.set(`${columns[at]},${rows[at]}`, [...levelsAt(columns[at], rows[at]), y]));
  return heights.flatMap((y, at) =>
    [
      [columns[at] + 1, rows[at]],
      [columns[at], rows[at] + 1],
    ].flatMap(([column, row]) =>
      levelsAt(column, row)
        .sort((a, b) => Math.abs(a - y) - Math.abs(b - y))
        .slice(0, 1)
        .map((next) => [
          [columns[at] * cell, y * cell, rows[at] * cell],
          [column * cell, next * cell, row * cell],
        ]),
    ),
  );
}

/** A run of frames of one take. Its points are the drawn joints, then each leg's heel, ball and toe. */
class Excerpt {
  static async open(view, packed) {
    const [poses, feet] = await Promise.all([unpack(packed.poses), unpack(packed.feet)]);
    const framesOf = ({ first_frame, stride, samples }) =>
      Array.from({ length: samples }, (_, sample) => Math.min(first_frame + sample * stride, packed.stop - 1));
    return Object.assign(new Excerpt(), {
      view,
      poses,
      feet,
      start: packed.start,
      last: packed.stop - 1,
      poseFrames: framesOf(packed.poses),
      footFrames: framesOf(packed.feet),
      plants: packed.plants,
      ground: packed.ground && groundLines(packed.ground.cell, await unpack(packed.ground.points)),
      trail: packed.ground && (await unpack(packed.ground.trail)),
    });
  }

  /** [x, y, z] in cm at any frame, whole or not. */
  point(index, frame) {
    const frames = this.poseFrames;
    const stride = frames[1] - frames[0] || 1;
    const before = clamp(Math.floor((frame - this.start) / stride), 0, frames.length - 1);
    const after = Math.min(before + 1, frames.length - 1);
    const fraction = clamp((frame - frames[before]) / (frames[after] - frames[before] || 1), 0, 1);
    return [0, 1, 2].map((axis) => {
      const track = this.poses[3 * index + axis];
      return track[before] + (track[after] - track[before]) * fraction;
    });
  }

  sole(leg, frame) {
    return [HEEL, BALL, TOE].map((part) => this.point(this.view.parents.length + 3 * leg + part, frame));
  }

  footTrack(leg, quantity) {
    return this.feet[2 * leg + quantity];
  }

  isPlanted(leg, frame) {
    return this.plants.some((plant) => plant.leg === leg && plant.start <= frame && frame < plant.stop);
  }

  /** The angle from +X towards +Z of the line along which the body's path spreads most, pointing the way it goes. */
  heading() {
    const [xs, zs] = [0, 2].map((axis) => {
      const track = this.poses[3 * this.view.root + axis];
      const mean = track.reduce((sum, value) => sum + value) / track.length;
      return track.map((value) => value - mean);
    });
    const product = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
    const spread = Math.sqrt((product(xs, xs) + product(zs, zs)) / xs.length);
    if (spread < 0.05 * this.view.size_cm) return this.#facing();
    const angle = Math.atan2(2 * product(xs, zs), product(xs, xs) - product(zs, zs)) / 2;
    const along = (xs.at(-1) - xs[0]) * Math.cos(angle) + (zs.at(-1) - zs[0]) * Math.sin(angle);
    return along < 0 ? angle + Math.PI : angle;
  }

  #facing() {
    const soles = this.view.legs.map((_, leg) => this.sole(leg, this.start));
    const forward = (axis) => soles.reduce((sum, sole) => sum + sole[TOE][axis] - sole[HEEL][axis], 0);
    return soles.length ? Math.atan2(forward(2), forward(0)) : Math.PI / 2;
  }
}

// Half of a sole's outline: how far from heel to toe, and how wide, in foot lengths.
const SOLE_HALF = [
  [-0.04, 0.04],
  [0.02, 0.11],
  [0.14, 0.135],
  [0.4, 0.135],
  [0.7, 0.185],
  [0.88, 0.16],
  [1, 0.07],
];

/** The outline of a sole, as points in the world. */
function soleOutline([heel, , toe]) {
  const along = toe.map((value, axis) => value - heel[axis]);
  const widen = Math.hypot(...along) / (Math.hypot(along[0], along[2]) || 1);
  const across = [along[2] * widen, 0, -along[0] * widen];
  const side = (sign) =>
    SOLE_HALF.map(([u, v]) => heel.map((value, axis) => value + u * along[axis] + sign * v * across[axis]));
  const outline = [...side(1), ...side(-1).reverse()];
  return [...outline, outline[0]];
}
