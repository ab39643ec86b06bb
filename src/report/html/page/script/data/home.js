// Finds the part of the world that the first view shows: where the actors are, without the sky and the strays.

import { around, centre, grown, longerSide, touches, union } from "../support/rect.js";

const SAMPLE_SIZE = 20_000;
/** This share of the actors, at each end of each axis, may be strays. */
const STRAY_SHARE = 0.02;
/** However few the actors are, one that is this much further out than the others is a stray. */
const ASTRAY = 1e6;
const LEAST_SIDE = 2000;

/** @param {Actors} actors @param {Cells} cells @param {number} cellSize @returns {Rect} */
export function homeArea(actors, cells, cellSize) {
  const all = actors.where((actor) => actors.hasBounds(actor) && actors.cell[actor] >= 0);
  const streamed = all.filter((actor) => cells.isSpatial(actors.cell[actor]));
  const placed = streamed.length >= all.length / 2 ? streamed : all;
  const stride = Math.ceil(placed.length / SAMPLE_SIZE);
  const sample = placed.filter((_, place) => place % stride === 0);
  if (sample.length === 0) return around([0, 0], LEAST_SIDE);

  const crowd = crowdArea(sample.map((actor) => centre(actors.rect(actor))));
  const reach = Math.max(longerSide(crowd), cellSize, LEAST_SIDE);
  const near = grown(crowd, reach / 2);
  const belongs = (/** @type {Rect} */ rect) => longerSide(rect) <= reach && touches(rect, near);
  const members = sample.filter((actor) => belongs(actors.rect(actor)));
  const content = union(members.map((actor) => actors.rect(actor))) ?? crowd;

  // Whole cells make the grid plain to see, unless they would dwarf what is in them.
  const lowCells = members.map((actor) => actors.cell[actor]).filter((cell) => cells.level[cell] === 0);
  const withCells = union([content, ...lowCells.map((cell) => cells.square(cell))]) ?? content;
  const side = Math.max(longerSide(content), LEAST_SIDE);
  return longerSide(withCells) <= side * 2.5 ? withCells : around(centre(content), side * 0.7);
}

/** @param {Point[]} all @returns {Rect} */
function crowdArea(all) {
  const typical = Float64Array.from(all, (point) => Math.hypot(...point)).sort()[(all.length - 1) >> 1];
  const points = all.filter((point) => Math.hypot(...point) <= 10 * typical + ASTRAY);
  const strays = points.length < 10 ? 0 : Math.ceil(points.length * STRAY_SHARE);
  const [xs, ys] = [0, 1].map((axis) => Float64Array.from(points, (point) => point[axis]).sort());
  const last = points.length - 1 - strays;
  return [xs[strays], ys[strays], xs[last], ys[last]];
}
