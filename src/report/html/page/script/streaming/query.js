// What one plain source loads in a standalone game. It repeats the rules of src/stream, and the browser tests hold
// its answers equal to those of `simulate --at`.

import { BoxIndex } from "../support/box-index.js";
import { around, footprint, overlaps } from "../support/rect.js";
import { ACTIVATED, UNLOADED } from "./states.js";

/** A layer gets no further than its ancestors. @param {Layer[]} layers @param {number[]} ownStates */
export function effectiveStates(layers, ownStates) {
  const places = new Map(layers.map((layer, place) => [layer.name, place]));
  /** @type {(place: number | undefined) => number} */
  const stateOf = (place) => {
    if (place === undefined) return ACTIVATED;
    const { parent } = layers[place];
    return Math.min(ownStates[place], stateOf(parent === undefined ? parent : places.get(parent)));
  };
  return layers.map((_, place) => stateOf(place));
}

/**
 * For each gate, the highest state that its cells may reach.
 * @param {Summary} summary @param {number[]} ownStates @param {boolean[]} bundles @param {boolean} hlod
 */
export function ceilingsOf(summary, ownStates, bundles, hlod) {
  const states = effectiveStates(summary.layers, ownStates);
  const combine = summary.layerOperator === "or" ? Math.max : Math.min;
  return summary.gates.map(({ grid, layers, bundle }) => {
    if ((grid !== null && summary.grids[grid].hlod && !hlod) || (bundle !== null && !bundles[bundle])) return UNLOADED;
    const [external, plain] = [true, false].map((isExternal) =>
      layers.filter((layer) => summary.layers[layer].external === isExternal).map((layer) => states[layer]),
    );
    return Math.min(plain.length > 0 ? combine(...plain) : ACTIVATED, ...external);
  });
}

export class PointQuery {
  /** @param {World} world */
  constructor({ summary, cells }) {
    this.summary = summary;
    this.cells = cells;
    this.indexes = cells.ofGrid.map((members) => new BoxIndex(members, (cell) => footprint(cells.bounds(cell))));
  }

  /** The cells in memory, with their states. @param {Vector} source @param {number[]} ceilings */
  at(source, ceilings) {
    /** @type {Map<number, number>} */
    const states = new Map();
    /** Says whether this activated the cell. @param {number} cell */
    const want = (cell) => {
      const state = ceilings[this.cells.gateOf[cell]];
      if (state === UNLOADED || states.has(cell)) return false;
      states.set(cell, state);
      return state === ACTIVATED;
    };
    for (const cell of this.cells.nonSpatial) want(cell);
    for (const [place, grid] of this.summary.grids.entries()) {
      const activated = this.#inRange(place, source).filter(want);
      if (this.summary.hash !== "spatial" || grid.aligned || !grid.snap_to_lower_levels) continue;
      // The list grows while it is walked.
      for (const cell of activated) activated.push(...this.#above(place, cell).filter(want));
    }
    return states;
  }

  /** @param {number} place @param {Vector} source */
  #inRange(place, source) {
    const { loading_range: range, is_2d: isFlat } = this.summary.grids[place];
    const isWithin = (/** @type {number} */ cell) => {
      const { min, max } = this.cells.bounds(cell);
      const [x, y, z] = source.map((value, axis) => Math.min(Math.max(value, min[axis]), max[axis]) - value);
      const squared = x * x + y * y + (isFlat ? 0 : z * z);
      return this.summary.hash === "spatial" ? squared < range * range : squared <= range * range;
    };
    const near = this.indexes[place].collect(around(source, range + 1), Infinity);
    return near.map(({ item }) => item).filter(isWithin);
  }

  /** The cells of higher levels that lie over this one. @param {number} place @param {number} cell */
  #above(place, cell) {
    const { level } = this.cells;
    const square = footprint(this.cells.bounds(cell));
    const near = this.indexes[place].collect(square, Infinity);
    return near.filter(({ item, rect }) => level[item] > level[cell] && overlaps(rect, square)).map(({ item }) => item);
  }
}
