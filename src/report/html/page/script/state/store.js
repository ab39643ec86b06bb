// Holds the page's state, and tells those who watch a part of it.

import { STATE_NAMES } from "../streaming/states.js";
import { centre } from "../support/rect.js";

/** @param {World} world @returns {State} */
export function firstState({ summary, mainGrid, home, minimap }) {
  const [x, y] = centre(home).map(Math.round);
  return {
    tab: "overview",
    view: null,
    selection: null,
    grid: mainGrid,
    level: null,
    measure: "actors",
    heights: null,
    showActors: true,
    showMinimap: minimap !== null,
    severity: "",
    code: "",
    filter: "",
    mode: "source",
    source: [x, y, summary.surveys[0].worst[0]?.[0][2] ?? 0],
    layers: summary.layers.map((layer) => STATE_NAMES.indexOf(layer.initial_state)),
    bundles: summary.bundles.map(() => true),
    hlod: true,
    survey: 0,
    replay: 0,
    machine: 0,
    time: 0,
  };
}

export class Store {
  /** @type {{ keys: (keyof State)[], react: (state: State) => void }[]} */
  #watchers = [];

  /** @param {State} state */
  constructor(state) {
    this.state = state;
    this.keys = /** @type {(keyof State)[]} */ (Object.keys(state));
  }

  /** @param {Partial<State>} change */
  update(change) {
    const before = this.state;
    const after = { ...before, ...change };
    this.state = after;
    for (const { keys, react } of [...this.#watchers]) {
      if (keys.some((key) => before[key] !== after[key])) react(this.state);
    }
  }

  /** Calls `react` now, and after each change to one of these parts. @param {(keyof State)[]} keys @param {(state: State) => void} react */
  watch(keys, react) {
    this.#watchers.push({ keys, react });
    react(this.state);
  }
}
