// Makes elements. Strings become text nodes, so a user's text is never read as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | EventListener>} attributes A function listens to the event of
 *   that name, and `false` leaves an attribute out.
 * @param {...Child} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value !== false) made.setAttribute(name, value === true ? "" : String(value));
  }
  fill(made, children);
  return made;
}

/** A `div` of these classes. @param {string} classes @param {...Child} children */
export function block(classes, ...children) {
  return element("div", { class: classes }, ...children);
}

/** A `span` of these classes. @param {string} classes @param {...Child} children */
export function inline(classes, ...children) {
  return element("span", { class: classes }, ...children);
}

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, children) {
  parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/** An element of index.html. @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no element ${id}`);
  return found;
}

/** @param {HTMLCanvasElement} canvas @param {CanvasRenderingContext2DSettings} [settings] */
export function contextOf(canvas, settings) {
  const context = canvas.getContext("2d", settings);
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

/**
 * Fills `parent` now, and again whenever one of these parts of the state changes. The keyboard keeps its place.
 * @param {Store} store
 * @param {(keyof State)[]} keys
 * @param {(state: State) => Child[]} render
 * @param {HTMLElement} parent
 */
export function live(store, keys, render, parent = block("live")) {
  const controls = () => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll("button, input, select")]);
  store.watch(keys, (state) => {
    const place = controls().findIndex((control) => control.matches(":focus"));
    fill(parent, render(state));
    controls()[place]?.focus({ preventScroll: true });
  });
  return parent;
}
