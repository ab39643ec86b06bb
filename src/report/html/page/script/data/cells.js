// The cells, by their place in the manifest. The first is the persistent level.

import { rectAt } from "../support/box-index.js";
import { remembered, rowsWhere, total } from "../support/lists.js";
import { shortName } from "../support/wording.js";

export class Cells {
  /** @param {Columns} columns @param {Summary} summary */
  constructor(columns, summary) {
    this.summary = summary;
    this.name = columns.texts("cell.name");
    this.gateOf = columns.numbers("cell.gate");
    this.count = this.gateOf.length;
    /** -1 for a cell that is not spatial. */
    this.level = columns.numbers("cell.level");
    this.actors = columns.numbers("cell.actors");
    this.bytes = columns.numbers("cell.bytes");
    this.triangles = columns.has("cell.triangles") ? columns.numbers("cell.triangles") : new Float64Array(this.count);
    /** With no mesh in the checkout, the counts are unknown rather than zero. */
    this.hasTriangles = this.triangles.some((count) => count > 0);
    this.boxes = columns.numbers("cell.bounds");
    this.squares = columns.numbers("cell.square");
    this.nonSpatial = this.where((cell) => !this.isSpatial(cell));
    /** For each grid, its spatial cells. @type {number[][]} */
    this.ofGrid = summary.grids.map(() => []);
    for (const cell of this.where((cell) => this.isSpatial(cell))) this.ofGrid[this.gate(cell).grid ?? 0].push(cell);
    this.byName = remembered(() => new Map(this.where(() => true).map((cell) => [this.name(cell), cell])));
  }

  /** @param {(cell: number) => boolean} test */
  where(test) {
    return rowsWhere(this.count, test);
  }

  /** Without the map's name, which most begin with. @param {number} cell */
  shortName(cell) {
    const [name, prefix] = [this.name(cell), `${shortName(this.summary.map)}_`];
    return name.startsWith(prefix) ? name.slice(prefix.length) : name;
  }

  /** @param {number} cell */
  isSpatial(cell) {
    return this.level[cell] >= 0;
  }

  /** @param {number} cell */
  gate(cell) {
    return this.summary.gates[this.gateOf[cell]];
  }

  /** @param {number} cell */
  layerNames(cell) {
    return this.gate(cell).layers.map((layer) => this.summary.layers[layer].name);
  }

  /** The box that streaming tests against. @param {number} cell @returns {Bounds} */
  bounds(cell) {
    const { boxes } = this;
    const at = cell * 6;
    return { min: [boxes[at], boxes[at + 1], boxes[at + 2]], max: [boxes[at + 3], boxes[at + 4], boxes[at + 5]] };
  }

  /** Its place in the grid, seen from above. @param {number} cell */
  square(cell) {
    return rectAt(this.squares, cell);
  }

  /** The same for cells that differ only in height, data layers or content bundle. @param {number} cell */
  squareKey(cell) {
    return `${this.gate(cell).grid} ${this.level[cell]} ${this.squares[cell * 4]} ${this.squares[cell * 4 + 1]}`;
  }

  /** @param {number[]} cells @returns {Load} */
  load(cells) {
    return { cells: cells.length, actors: total(cells, this.actors), bytes: total(cells, this.bytes) };
  }
}
