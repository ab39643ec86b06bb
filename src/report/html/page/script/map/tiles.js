// Keeps the painted map as square tiles, so that a frame of panning copies pixels whatever the world holds.

import { contextOf, element } from "../support/dom.js";
import { Pen } from "./pen.js";

/** In pixels of the device. */
const SIDE = 256;
/** A frame starts no new tile after this long. The frames that follow paint the rest. */
const PAINT_BUDGET_MS = 5;
/** Rings of tiles beyond the edge that are kept. */
const KEPT_RINGS = 2;

/** @typedef {{ column: number, row: number, context: CanvasRenderingContext2D }} Tile */
/** @typedef {{ palette: Palette, paint: (pen: Pen) => void }} Painting */
/** @typedef {{ painting: Painting, scale: number, side: number, tiles: Map<string, Tile> }} Sheet One scale's tiles. */

export class Tiles {
  /** @type {Sheet | undefined} */
  #sheet;
  /** The last sheet that filled the screen. It is stretched to stand in for missing tiles. @type {Sheet | undefined} */
  #standIn;
  /** @type {CanvasRenderingContext2D[]} */
  #spare = [];

  /** Says whether every tile was there. @param {Pen} screen @param {Painting} painting */
  draw(screen, painting) {
    const sheet = this.#sheetFor(screen, painting);
    const [left, top, right, bottom] = screen.area.map((edge) => Math.floor(edge / sheet.side));
    const deadline = performance.now() + (this.#standIn ? PAINT_BUDGET_MS : Infinity);
    const places = [];
    for (let row = top; row <= bottom; row++)
      for (let column = left; column <= right; column++) places.push([column, row]);
    const fromMiddle = (/** @type {number[]} */ [column, row]) =>
      Math.hypot(2 * column - left - right, 2 * row - top - bottom);
    places.sort((one, other) => fromMiddle(one) - fromMiddle(other));

    const isMissing = (/** @type {number[]} */ place) => !sheet.tiles.has(place.join());
    if (this.#standIn && this.#standIn !== sheet) stretch(screen, this.#standIn);
    let painted = 0;
    for (const place of places) {
      if (isMissing(place) && (painted === 0 || performance.now() < deadline)) {
        sheet.tiles.set(place.join(), this.#paint(sheet, place[0], place[1]));
        painted++;
      }
      const tile = sheet.tiles.get(place.join());
      if (tile) copy(screen, sheet, tile);
    }

    const isNear = (/** @type {Tile} */ { column, row }) =>
      Math.max(left - column, column - right, top - row, row - bottom) <= KEPT_RINGS;
    this.#release(sheet, isNear);
    const isWhole = !places.some(isMissing);
    if (isWhole && this.#standIn !== sheet) {
      this.#release(this.#standIn);
      this.#standIn = sheet;
    }
    return isWhole;
  }

  /** @param {Pen} screen @param {Painting} painting */
  #sheetFor({ scale, density }, painting) {
    const side = SIDE / density / scale;
    if (this.#sheet?.painting === painting && this.#sheet.side === side) return this.#sheet;
    if (this.#sheet !== this.#standIn) this.#release(this.#sheet);
    this.#sheet = { painting, scale, side, tiles: new Map() };
    return this.#sheet;
  }

  /** @param {Sheet} sheet @param {number} column @param {number} row @returns {Tile} */
  #paint({ painting, scale, side }, column, row) {
    const context = this.#spare.pop() ?? contextOf(element("canvas", { width: SIDE, height: SIDE }), { alpha: false });
    painting.paint(new Pen(context, painting.palette, [column * side, row * side], scale));
    return { column, row, context };
  }

  /** @param {Sheet | undefined} sheet @param {(tile: Tile) => boolean} isKept */
  #release(sheet, isKept = () => false) {
    for (const [key, tile] of sheet?.tiles ?? []) {
      if (isKept(tile)) continue;
      sheet?.tiles.delete(key);
      this.#spare.push(tile.context);
    }
  }
}

/** Pixel for pixel. @param {Pen} screen @param {Sheet} sheet @param {Tile} tile */
function copy({ context, corner, density }, { side }, { column, row, context: { canvas } }) {
  const [left, top] = corner.map((edge) => Math.round((edge / side) * SIDE));
  context.globalAlpha = 1;
  context.drawImage(
    canvas,
    (column * SIDE - left) / density,
    (row * SIDE - top) / density,
    SIDE / density,
    SIDE / density,
  );
}

/** @param {Pen} screen @param {Sheet} sheet */
function stretch(screen, { side, tiles }) {
  for (const { column, row, context } of tiles.values()) {
    screen.image(context.canvas, [column * side, row * side, (column + 1) * side, (row + 1) * side]);
  }
}
