// Small helpers for lists and caches.

/** The numbers below `count` that pass the test. @param {number} count @param {(row: number) => boolean} test */
export function rowsWhere(count, test) {
  const rows = [];
  for (let row = 0; row < count; row++) if (test(row)) rows.push(row);
  return rows;
}

/**
 * @template Item, Key
 * @param {Iterable<Item>} items
 * @param {(item: Item) => Key} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** @param {number[]} rows @param {ArrayLike<number>} amounts */
export function total(rows, amounts) {
  return rows.reduce((sum, row) => sum + amounts[row], 0);
}

/** @param {number[]} rows @param {(row: number) => number} amountOf */
export function largestFirst(rows, amountOf) {
  return [...rows].sort((left, right) => amountOf(right) - amountOf(left));
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * Calls `compute` again only when an argument differs from the last call's.
 * @template {unknown[]} Arguments
 * @template Result
 * @param {(...values: Arguments) => Result} compute
 * @returns {(...values: Arguments) => Result}
 */
export function remembered(compute) {
  /** @type {{ values: Arguments, result: Result } | undefined} */
  let last;
  return (...values) => {
    if (!last || last.values.some((value, place) => value !== values[place])) {
      last = { values, result: compute(...values) };
    }
    return last.result;
  };
}
