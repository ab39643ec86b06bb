// The canvas's colours, which style/theme.css defines.

export const SHADES = 6;

export class Palette {
  constructor() {
    const style = getComputedStyle(document.documentElement);
    /** @type {Map<string, string>} */
    const known = new Map();
    /** The value of the custom property `--name`. @param {string} name */
    this.colour = (name) => {
      if (!known.has(name)) known.set(name, style.getPropertyValue(`--${name}`).trim());
      return known.get(name) ?? "";
    };
    this.font = style.fontFamily;
  }
}

/** Sorts amounts into shades, at round numbers. */
export class Scale {
  /**
   * @param {"shade" | "heat"} ramp
   * @param {ArrayLike<number>} amounts
   * @param {boolean} isBytes
   */
  constructor(ramp, amounts, isBytes) {
    const sorted = Float64Array.from(amounts).sort();
    this.least = sorted[0] ?? 0;
    this.most = sorted.at(-1) ?? 0;
    // The emptiest tenth must not use up the shades.
    const low = sorted.subarray(sorted.length / 10).find((amount) => amount > 0) ?? 1;
    // Cells differ by orders of magnitude. In a heat map it is the top that matters.
    const limitAt = (/** @type {number} */ share) =>
      ramp === "shade" ? low * (this.most / low) ** share : this.least + (this.most - this.least) * share;
    const limits = Array.from({ length: SHADES - 1 }, (_, step) => rounded(limitAt((step + 1) / SHADES), isBytes));
    /** Where each shade begins. */
    this.starts = [this.least, ...new Set(limits.filter((limit) => limit > this.least && limit <= this.most))];
    const last = this.starts.length - 1;
    /** The custom property of each shade. */
    this.shades = this.starts.map((_, step) => `${ramp}-${last ? Math.round((step * (SHADES - 1)) / last) : 2}`);
  }

  /** @param {number} amount */
  shadeOf(amount) {
    let step = this.starts.length - 1;
    while (step > 0 && amount < this.starts[step]) step--;
    return this.shades[step];
  }
}

/** To two digits of its unit. @param {number} amount @param {boolean} isBytes */
function rounded(amount, isBytes) {
  const unit = isBytes ? 1024 ** Math.floor(Math.log2(Math.max(1, amount)) / 10) : 1;
  return Math.round(Number((amount / unit).toPrecision(2)) * unit);
}
