// All about one cell.

import { block, inline } from "../support/dom.js";
import { groupBy, largestFirst } from "../support/lists.js";
import { longerSide } from "../support/rect.js";
import { boundsText, distance, grouped, shortName } from "../support/wording.js";
import { facts, listed, totals } from "./controls.js";
import { rowsOf } from "./rows.js";

/** @param {App} app @param {number} cell @returns {Child[]} */
export function cellDetails(app, cell) {
  const { actors, cells, summary } = app.world;
  const { grid: place, bundle } = cells.gate(cell);
  const grid = place === null ? undefined : summary.grids[place];
  const isSpatial = cells.isSpatial(cell);
  const members = actors.where((actor) => actors.cell[actor] === cell);
  const classes = [...groupBy(members, actors.className)].sort((one, other) => other[1].length - one[1].length);
  const key = cells.squareKey(cell);
  const isBeside = (/** @type {number} */ other) => other !== cell && cells.squareKey(other) === key;
  const beside = isSpatial ? cells.ofGrid[place ?? 0].filter(isBeside) : [];
  return [
    totals({ actors: cells.actors[cell], bytes: cells.bytes[cell] }, grid && summary.budgets.cell),
    facts({
      Triangles: cells.hasTriangles && `${grouped(cells.triangles[cell])} known`,
      Grid: grid?.name,
      Level: isSpatial && `${cells.level[cell]}, ${distance(longerSide(cells.square(cell)))} wide`,
      "Data layers": cells.layerNames(cell).join(", "),
      Bundle: bundle !== null && summary.bundles[bundle].name,
      Loads:
        isSpatial && grid
          ? `Within ${distance(grid.loading_range)} of ${boundsText(cells.bounds(cell))}`
          : "At any distance",
    }),
    listed("Other cells in this square", beside, rowsOf(app, "cell"), 4),
    listed(
      "Classes",
      classes,
      ([name, all]) => block("line", inline("words", shortName(name)), inline("aside", grouped(all.length))),
      5,
    ),
    listed(
      "Actors, largest first",
      largestFirst(members, (actor) => actors.bytes(actor)),
      rowsOf(app, "actor"),
      30,
    ),
  ];
}
