// The search field, and its results.

import { search } from "../data/search.js";
import { byId, fill } from "../support/dom.js";
import { grouped } from "../support/wording.js";
import { hint, pagedList } from "./controls.js";
import { choiceRow } from "./rows.js";

/** @param {App} app */
export function offerSearch(app) {
  const field = /** @type {HTMLInputElement} */ (byId("search"));
  const [box, results] = [byId("search-box"), byId("results")];
  const rows = () => /** @type {HTMLElement[]} */ ([...results.querySelectorAll("button:not([hidden])")]);
  const close = () => {
    results.hidden = true;
  };
  const open = () => {
    const found = search(app.world, field.value);
    const count = found.length === 0 ? "No actor or cell fits" : `${grouped(found.length)} found`;
    fill(results, [hint(count), pagedList(found, (choice) => choiceRow(app, choice), 20)]);
    results.hidden = field.value.trim() === "";
  };

  field.addEventListener("input", open);
  field.addEventListener("focus", () => results.hidden && open());
  results.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.closest(".row"))) return;
    close();
    byId("map").focus();
  });
  for (const type of ["pointerdown", "focusin"]) {
    document.addEventListener(type, ({ target }) => target instanceof Node && !box.contains(target) && close());
  }
  box.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) (rows()[rows().findIndex((row) => row.matches(":focus")) + step] ?? field).focus();
    else if (event.key === "Enter" && event.target === field) rows()[0]?.click();
    else if (event.key === "Escape") byId("map").focus();
    else return;
    event.preventDefault();
  });
}
