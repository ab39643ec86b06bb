// The actors, by row. An actor of an instanced level has a row for each instance, and all share one saved row.

import { remembered, rowsWhere } from "../support/lists.js";

/** In the order of `LinkKind` in src/report/html/actors.rs. */
export const LINK_NAMES = ["reference", "attachment", "editor-only reference"];
const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).toUpperCase().padStart(2, "0"));

/** @typedef {{ from: number, to: number, kind: number }} Link */

export class Actors {
  /** @param {Columns} columns */
  constructor(columns) {
    this.columns = columns;
    this.saved = columns.numbers("actor.saved");
    this.count = this.saved.length;
    /** -1 for an actor in no cell. */
    this.cell = columns.numbers("actor.cell");
    /** -1 for an actor of the map itself. */
    this.levelInstance = columns.numbers("actor.levelInstance");
    this.cluster = columns.numbers("actor.cluster");
    this.corners = columns.numbers("actor.corner");
    this.sizes = columns.numbers("actor.size");
    this.guids = columns.bytes("saved.guid");
    this.savedBytes = columns.numbers("saved.bytes");
    this.label = this.#savedText("saved.label");
    /** Empty if it is the label. */
    this.name = this.#savedText("saved.name");
    this.className = this.#savedText("saved.class");
    this.file = this.#savedText("saved.file");
    this.folder = this.#savedText("saved.folder");
    this.layers = this.#savedText("saved.layers");
    this.stepText = columns.texts("step.text");
    this.numbers = Object.fromEntries(
      ["link.source", "link.distance", "link.kind", "account.length", "account.step"].map((name) => [
        name,
        remembered(() => columns.numbers(name)),
      ]),
    );
  }

  /** @param {string} name */
  #savedText(name) {
    const text = this.columns.texts(name);
    return (/** @type {number} */ actor) => text(this.saved[actor]);
  }

  /** @param {(actor: number) => boolean} test */
  where(test) {
    return rowsWhere(this.count, test);
  }

  /** @param {number} actor */
  bytes(actor) {
    return this.savedBytes[this.saved[actor]];
  }

  /** @param {number} actor */
  guid(actor) {
    let text = "";
    for (let at = this.saved[actor] * 16, end = at + 16; at < end; at++) text += HEX[this.guids[at]];
    return text;
  }

  /** Every instance, and every copy that shares the GUID. @param {string} guid */
  withGuid(guid) {
    const first = Number.parseInt(guid.slice(0, 2), 16);
    return this.where((actor) => this.guids[this.saved[actor] * 16] === first && this.guid(actor) === guid);
  }

  /** @param {number} actor */
  hasBounds(actor) {
    return this.sizes[actor * 3] >= 0;
  }

  /** For an actor with no bounds, its location. @param {number} actor @returns {Bounds} */
  bounds(actor) {
    const [x, y, z] = this.corners.subarray(actor * 3, actor * 3 + 3);
    const [, , farX, farY] = this.rect(actor);
    return { min: [x, y, z], max: [farX, farY, z + Math.max(0, this.sizes[actor * 3 + 2])] };
  }

  /** @param {number} actor @returns {Rect} */
  rect(actor) {
    const x = this.corners[actor * 3];
    const y = this.corners[actor * 3 + 1];
    return [x, y, x + Math.max(0, this.sizes[actor * 3]), y + Math.max(0, this.sizes[actor * 3 + 1])];
  }

  /** The actors that are placed together with this one, itself included. @param {number} actor */
  clusterOf(actor) {
    const first = actor + this.cluster[actor];
    return this.where((other) => other + this.cluster[other] === first);
  }

  /** Those that start at the actor, and those that end there. @param {number} actor */
  links(actor) {
    const [sources, distances, kinds] = ["source", "distance", "kind"].map((part) => this.numbers[`link.${part}`]());
    const saved = this.saved[actor];
    /** @type {Link[]} */
    const links = [];
    for (let link = 0; link < sources.length; link++) {
      const distance = distances[link];
      if (distance === 0) continue;
      if (sources[link] === saved) links.push({ from: actor, to: actor + distance, kind: kinds[link] });
      if (sources[link] + distance === saved) links.push({ from: actor - distance, to: actor, kind: kinds[link] });
    }
    return links;
  }

  /** What `explain` says. @param {number} actor @returns {Step[]} */
  account(actor) {
    const lengths = this.numbers["account.length"]();
    const start = lengths.subarray(0, actor).reduce((sum, length) => sum + length, 0);
    const steps = this.numbers["account.step"]().subarray(start, start + lengths[actor]);
    return Array.from(steps, (step) => JSON.parse(this.stepText(step)));
  }
}
