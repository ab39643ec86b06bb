// Light or dark: as the system is, until the user chooses.

import { byId } from "../support/dom.js";

const STORAGE_KEY = "worldcook-theme";

/** Storage may be refused to a file or a sandboxed frame. @param {(storage: Storage) => string | null | void} use */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/** @param {() => void} changed */
export function offerThemes(changed) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  let chosen = withStorage((storage) => storage.getItem(STORAGE_KEY));
  const apply = () => {
    dataset.theme = chosen || (system.matches ? "dark" : "light");
    changed();
  };
  system.addEventListener("change", apply);
  byId("theme").addEventListener("click", () => {
    const other = dataset.theme === "dark" ? "light" : "dark";
    chosen = other;
    withStorage((storage) => storage.setItem(STORAGE_KEY, other));
    apply();
  });
  apply();
}
