// Keeps the state in the URL's fragment. Things go by name or GUID, so that a link also suits the next day's page.

import { SEVERITIES } from "../data/world.js";
import { ACTIVATED, STATE_NAMES } from "../streaming/states.js";
import { clamp } from "../support/lists.js";

/** Browsers limit how often a page may rewrite its URL. */
const WRITE_DELAY_MS = 200;
const LARGEST_NUMBER = 1e15;

/**
 * How one part of the state is spelled. `read` gives `undefined` for a text that makes no sense.
 * @template Value
 * @typedef {{ write: (value: Value) => string, read: (text: string) => Value | undefined }} Spelling
 */

/** @param {World} world @param {Store} store A store in its first state. */
export function keepInUrl(world, store) {
  const first = store.state;
  const spellings = /** @type {[keyof State, Spelling<unknown>][]} */ (Object.entries(spellingsFor(world, first)));
  let timer = 0;

  const write = () => {
    const pairs = spellings.flatMap(([key, spelling]) => {
      const text = spelling.write(store.state[key]);
      return text === spelling.write(first[key]) ? [] : [`${key}=${escaped(text)}`];
    });
    try {
      history.replaceState(null, "", `#${pairs.join("&")}`);
    } catch {
      // A sandboxed frame has no URL of its own, and the page works without one.
    }
  };
  const read = () => {
    const given = new URLSearchParams(location.hash.slice(1));
    const values = spellings.map(([key, spelling]) => {
      const text = given.get(key);
      return [key, (text === null ? undefined : spelling.read(text)) ?? first[key]];
    });
    store.update(consistent(world, Object.fromEntries(values)));
  };

  read();
  window.addEventListener("hashchange", read);
  store.watch(store.keys, () => {
    clearTimeout(timer);
    timer = setTimeout(write, WRITE_DELAY_MS);
  });
}

/** @param {string} text */
function escaped(text) {
  return encodeURIComponent(text).replaceAll("%2C", ",").replaceAll("%3A", ":");
}

/** @param {World} world @param {State} state @returns {State} */
function consistent({ summary }, state) {
  const replay = summary.replays[state.replay];
  if (!replay) return { ...state, mode: state.mode === "scenario" ? "source" : state.mode };
  const machine = state.machine < replay.summary.length ? state.machine : 0;
  return { ...state, machine, time: clamp(state.time, 0, replay.duration) };
}

/** @param {World} world @param {State} first @returns {{ [Key in keyof State]: Spelling<State[Key]> }} */
function spellingsFor(world, first) {
  const { summary } = world;
  /** @type {Tab[]} */
  const tabs = ["overview", "findings", "streaming", "always"];
  const names = (/** @type {{ name: string }[]} */ named) => named.map(({ name }) => name);
  const guids = summary.bundles.map(({ guid }) => guid);
  return {
    tab: oneOf(summary.changes ? [...tabs, "changes"] : tabs),
    view: {
      write: (view) => (view ? [view.x, view.y, view.span].map(Math.round).join() : ""),
      read: (text) => numbers(text, 3, ([x, y, span]) => (span > 0 ? { x, y, span } : undefined)),
    },
    selection: { write: (choice) => (choice ? nameOf(world, choice) : ""), read: (text) => choiceNamed(world, text) },
    grid: placeIn(names(summary.grids)),
    level: { write: (level) => `${level ?? ""}`, read: wholeNumber },
    measure: oneOf(world.cells.hasTriangles ? ["actors", "bytes", "triangles"] : ["actors", "bytes"]),
    heights: { write: (heights) => heights?.join() ?? "", read: (text) => numbers(text, 2, ([a, b]) => [a, b]) },
    showActors: ON_OR_OFF,
    showMinimap: ON_OR_OFF,
    severity: oneOf(["", ...SEVERITIES]),
    code: oneOf(Object.keys(summary.codes)),
    filter: { write: String, read: String },
    mode: oneOf(["source", "sweep", "scenario"]),
    source: { write: String, read: (text) => numbers(text, 3, ([x, y, z]) => [x, y, z]) },
    layers: switches(names(summary.layers), first.layers, placeIn(STATE_NAMES.slice(0, ACTIVATED + 1))),
    bundles: switches(guids, first.bundles, ON_OR_OFF),
    hlod: ON_OR_OFF,
    survey: placeIn(summary.surveys.map((_, place) => String(place))),
    replay: placeIn(summary.replays.map((_, place) => String(place))),
    machine: { write: String, read: wholeNumber },
    time: { write: (time) => String(Math.round(time * 1e4) / 1e4), read: (text) => numbers(text, 1, ([time]) => time) },
  };
}

/** @type {Spelling<boolean>} */
const ON_OR_OFF = { write: (on) => (on ? "on" : "off"), read: (text) => text !== "off" };

/** @template {string} Word @param {Word[]} words @returns {Spelling<Word>} */
function oneOf(words) {
  return { write: String, read: (text) => words.find((word) => word === text) };
}

/** @param {string[]} names @returns {Spelling<number>} */
function placeIn(names) {
  return {
    write: (place) => names[place] ?? "",
    read: (text) => (names.includes(text) ? names.indexOf(text) : undefined),
  };
}

/**
 * `Night:activated,Festival:loaded`: the switches that are not as they start.
 * @template Value
 * @param {string[]} names @param {Value[]} firstValues @param {Spelling<Value>} spelling
 * @returns {Spelling<Value[]>}
 */
function switches(names, firstValues, spelling) {
  const prefixes = names.map((name) => `${name.replaceAll(",", ";")}:`);
  return {
    write: (values) =>
      values.flatMap((value, at) => (value === firstValues[at] ? [] : [prefixes[at] + spelling.write(value)])).join(),
    read: (text) =>
      prefixes.map((prefix, at) => {
        const entry = text.split(",").find((entry) => entry.startsWith(prefix));
        return (entry === undefined ? undefined : spelling.read(entry.slice(prefix.length))) ?? firstValues[at];
      }),
  };
}

/** @template Value @param {string} text @param {number} count @param {(numbers: number[]) => Value} make */
function numbers(text, count, make) {
  const values = text.split(",").map(Number);
  return values.length === count && values.every((value) => Math.abs(value) < LARGEST_NUMBER)
    ? make(values)
    : undefined;
}

/** @param {string} text */
function wholeNumber(text) {
  return /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

/** An actor is its GUID, followed by `.1`, `.2` for its further instances. @param {World} world @param {Choice} choice */
function nameOf({ actors, cells, summary }, { kind, index }) {
  if (kind === "cell") return `cell:${cells.name(index)}`;
  if (kind === "finding") return `finding:${summary.findings[index].id}`;
  if (kind === "change") return `change:${index}`;
  const guid = actors.guid(index);
  const instance = actors.withGuid(guid).indexOf(index);
  return instance > 0 ? `actor:${guid}.${instance}` : `actor:${guid}`;
}

/** @param {World} world @param {string} text @returns {Choice | undefined} */
function choiceNamed({ actors, cells, summary, changes }, text) {
  const [, word, name] = /^(\w+):(.*)$/s.exec(text) ?? [];
  const kind = /** @type {Choice["kind"][]} */ (["actor", "cell", "finding", "change"]).find((kind) => kind === word);
  if (!kind) return undefined;
  const [guid, instance = 0] = name.toUpperCase().split(".");
  const index = {
    actor: () => actors.withGuid(guid)[Number(instance)],
    cell: () => cells.byName().get(name),
    finding: () => summary.findings.findIndex((finding) => finding.id === name),
    change: () => (Number(name) < changes.length ? wholeNumber(name) : undefined),
  }[kind]();
  return index !== undefined && index >= 0 ? { kind, index } : undefined;
}
