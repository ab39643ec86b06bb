// All about one actor.

import { LINK_NAMES } from "../data/actors.js";
import { element } from "../support/dom.js";
import { groupBy, rowsWhere } from "../support/lists.js";
import { boundsText, byteSize } from "../support/wording.js";
import { copyable, facts, listed, section } from "./controls.js";
import { choiceLink, choiceRow, rowsOf } from "./rows.js";

/** @param {App} app @param {number} actor @returns {Child[]} */
export function actorDetails(app, actor) {
  const { actors, summary, changes } = app.world;
  const saved = actors.saved[actor];
  const isSame = (/** @type {number} */ other) => actors.saved[other] === saved;
  const findings = rowsWhere(summary.findings.length, (finding) => summary.findings[finding].actors.some(isSame));
  const edits = rowsWhere(changes.length, (change) => changes[change].rows.includes(actor));
  const links = groupBy(actors.links(actor), ({ from }) => from === actor);
  const linkRow = (/** @type {import("../data/actors.js").Link} */ { from, to, kind }) =>
    choiceRow(app, { kind: "actor", index: from === actor ? to : from }, { aside: kind > 0 ? LINK_NAMES[kind] : "" });
  const others = (/** @type {number[]} */ rows) => rows.filter((other) => other !== actor);
  const actorRow = rowsOf(app, "actor");
  return [
    identity(app, actor),
    listed("Findings", findings, rowsOf(app, "finding"), 3),
    listed("Changes", edits, rowsOf(app, "change")),
    section("Why it is there", account(app, actor)),
    listed("Refers to", links.get(true) ?? [], linkRow),
    listed("Referred to by", links.get(false) ?? [], linkRow),
    listed("Rest of its cluster", others(actors.clusterOf(actor)), actorRow),
    listed(
      "Places",
      actors.where((other) => actors.levelInstance[other] === actor),
      actorRow,
    ),
    listed("Other instances", others(actors.where(isSame)), actorRow, 5),
  ];
}

/** @param {App} app @param {number} actor */
function identity(app, actor) {
  const { actors } = app.world;
  const cell = actors.cell[actor];
  return facts({
    Cell: cell < 0 ? "None" : choiceLink(app, { kind: "cell", index: cell }),
    Class: actors.className(actor),
    Name: actors.name(actor),
    Folder: actors.folder(actor),
    "Data layers": actors.layers(actor),
    GUID: copyable(actors.guid(actor)),
    File: copyable(actors.file(actor)),
    "File size": byteSize(actors.bytes(actor)),
  });
}

/** The steps that `explain` prints. @param {App} app @param {number} actor */
function account(app, actor) {
  const { actors, cells } = app.world;
  const cell = actors.cell[actor];
  /** @param {StepPart} part */
  const spell = (part) => {
    if (typeof part === "string") return part;
    if ("actor" in part) return choiceLink(app, { kind: "actor", index: part.actor });
    if ("cell" in part) return choiceLink(app, { kind: "cell", index: part.cell });
    if (part.own === "cell") return choiceLink(app, { kind: "cell", index: cell });
    return boundsText(part.own === "bounds" ? actors.bounds(actor) : cells.bounds(cell));
  };
  const entries = actors
    .account(actor)
    .flatMap(([topic, parts], place, steps) => [
      topic !== steps[place - 1]?.[0] && element("dt", {}, topic),
      element("dd", {}, ...parts.map(spell)),
    ]);
  return element("dl", { class: "account" }, ...entries);
}
