// A fixed tree of rectangles. A search can leave out what is too small to see, and merge what is too close to tell
// apart, so that its cost follows the pixels that it serves and not the size of the world.

const LEAF_SIZE = 8;

/** @typedef {(item: number, rect: Rect) => unknown} Visitor Returns `true` to end the search. */

export class BoxIndex {
  /**
   * @param {number[]} items
   * @param {(item: number) => Rect} rectOf
   * @param {(item: number) => number} weightOf The heaviest of a merged crowd stands for it.
   */
  constructor(items, rectOf, weightOf = () => 0) {
    this.items = items;
    this.weightOf = weightOf;
    this.rects = new Float64Array(items.length * 4);
    for (let slot = 0; slot < items.length; slot++) this.rects.set(rectOf(items[slot]), slot * 4);
    this.order = Int32Array.from(items.keys());
    // Node 1 is the root, and the children of node n are 2n and 2n + 1.
    const nodes = 2 ** Math.ceil(Math.log2(items.length / LEAF_SIZE + 1) + 1);
    this.hulls = new Float64Array(nodes * 4);
    this.longestSides = new Float64Array(nodes);
    this.heaviest = new Int32Array(nodes);
    if (items.length > 0) this.#build(1, 0, items.length, 0);
  }

  /**
   * @param {Rect} area
   * @param {Visitor} visit
   * @param {{ grain?: number, least?: number }} [detail] A crowd that fits in `grain` is visited once, with its hull.
   *   Items with no side as long as `least` are left out.
   */
  search(area, visit, { grain = 0, least = 0 } = {}) {
    const { items, rects, order, hulls, longestSides, heaviest } = this;
    /** @type {(node: number, start: number, end: number) => boolean} */
    const descend = (node, start, end) => {
      if (longestSides[node] < least || !touchesAt(hulls, node, area)) return false;
      if (sideAt(hulls, node) < grain) return visit(heaviest[node], rectAt(hulls, node)) === true;
      if (end - start > LEAF_SIZE) {
        const middle = (start + end) >> 1;
        return descend(node * 2, start, middle) || descend(node * 2 + 1, middle, end);
      }
      for (let place = start; place < end; place++) {
        const slot = order[place];
        const isWanted = sideAt(rects, slot) >= least && touchesAt(rects, slot, area);
        if (isWanted && visit(items[slot], rectAt(rects, slot)) === true) return true;
      }
      return false;
    };
    if (items.length > 0) descend(1, 0, items.length);
  }

  /**
   * What `search` visits, up to a limit.
   * @param {Rect} area
   * @param {number} limit
   * @param {{ grain?: number, least?: number }} [detail]
   */
  collect(area, limit, detail) {
    /** @type {{ item: number, rect: Rect }[]} */
    const found = [];
    this.search(area, (item, rect) => found.push({ item, rect }) >= limit, detail);
    return found;
  }

  /** @param {number} node @param {number} start @param {number} end @param {number} axis */
  #build(node, start, end, axis) {
    const { rects, order, hulls, longestSides, heaviest, items } = this;
    hulls.fill(Infinity, node * 4, node * 4 + 2).fill(-Infinity, node * 4 + 2, node * 4 + 4);
    heaviest[node] = items[order[start]];
    if (end - start <= LEAF_SIZE) {
      for (let place = start; place < end; place++) {
        this.#include(node, rects, order[place], sideAt(rects, order[place]), items[order[place]]);
      }
      return;
    }
    const middle = (start + end) >> 1;
    this.#partition(start, end - 1, middle, axis);
    this.#build(node * 2, start, middle, 1 - axis);
    this.#build(node * 2 + 1, middle, end, 1 - axis);
    for (const child of [node * 2, node * 2 + 1])
      this.#include(node, hulls, child, longestSides[child], heaviest[child]);
  }

  /** @param {number} node @param {Float64Array} rects @param {number} at @param {number} side @param {number} item */
  #include(node, rects, at, side, item) {
    const { hulls, longestSides, heaviest, weightOf } = this;
    for (let axis = 0; axis < 2; axis++) {
      hulls[node * 4 + axis] = Math.min(hulls[node * 4 + axis], rects[at * 4 + axis]);
      hulls[node * 4 + 2 + axis] = Math.max(hulls[node * 4 + 2 + axis], rects[at * 4 + 2 + axis]);
    }
    longestSides[node] = Math.max(longestSides[node], side);
    if (weightOf(item) > weightOf(heaviest[node])) heaviest[node] = item;
  }

  /**
   * Quickselect: afterwards no centre before `middle` is greater than one after it.
   * @param {number} first @param {number} last @param {number} middle @param {number} axis
   */
  #partition(first, last, middle, axis) {
    const { rects, order } = this;
    const key = (/** @type {number} */ place) => rects[order[place] * 4 + axis] + rects[order[place] * 4 + 2 + axis];
    for (let low = first, high = last; low < high; ) {
      const pivot = key(middle);
      let left = low;
      let right = high;
      while (left <= right) {
        while (key(left) < pivot) left++;
        while (key(right) > pivot) right--;
        if (left > right) break;
        const swapped = order[left];
        order[left++] = order[right];
        order[right--] = swapped;
      }
      if (right < middle) low = left;
      if (middle < left) high = right;
    }
  }
}

/** @param {Float64Array} rects @param {number} at @returns {Rect} */
export function rectAt(rects, at) {
  return [rects[at * 4], rects[at * 4 + 1], rects[at * 4 + 2], rects[at * 4 + 3]];
}

/** @param {Float64Array} rects @param {number} at */
function sideAt(rects, at) {
  return Math.max(rects[at * 4 + 2] - rects[at * 4], rects[at * 4 + 3] - rects[at * 4 + 1]);
}

/** @param {Float64Array} rects @param {number} at @param {Rect} area */
function touchesAt(rects, at, area) {
  const first = at * 4;
  return (
    rects[first] <= area[2] && rects[first + 1] <= area[3] && rects[first + 2] >= area[0] && rects[first + 3] >= area[1]
  );
}
