// Draws on a canvas in the world's coordinates. Widths and sizes are in pixels, and colours are named as in theme.css.

import { clamp } from "../support/lists.js";

/** Shapes are cut off this far outside the canvas, since a rasteriser is slow or wrong at huge coordinates. */
const BLEED = 24;
const ARROW_HEAD = 9;

/** @typedef {{ alpha?: number, width?: number, dashed?: boolean, least?: number, inset?: number }} Manner */

export class Pen {
  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Palette} palette
   * @param {Point} corner The point of the world at the canvas's top left.
   * @param {number} scale Pixels for each centimetre.
   */
  constructor(context, palette, corner, scale) {
    const density = devicePixelRatio;
    context.setTransform(density, 0, 0, density, 0, 0);
    this.context = context;
    this.palette = palette;
    this.corner = corner;
    this.scale = scale;
    this.density = density;
    this.width = context.canvas.width / density;
    this.height = context.canvas.height / density;
    /** What the canvas shows of the world. @type {Rect} */
    this.area = [corner[0], corner[1], corner[0] + this.width / scale, corner[1] + this.height / scale];
  }

  /** @param {Point | Vector} point @returns {Point} */
  pixel([x, y]) {
    return [(x - this.corner[0]) * this.scale, (y - this.corner[1]) * this.scale];
  }

  /** On whole pixels of the device, and at least `least` wide. @param {Rect} rect @returns {Rect} */
  pixels(rect, least = 0, inset = 0) {
    const { corner, scale } = this;
    const padX = Math.max(0, least - (rect[2] - rect[0]) * scale) / 2 - inset;
    const padY = Math.max(0, least - (rect[3] - rect[1]) * scale) / 2 - inset;
    return [
      this.#snap((rect[0] - corner[0]) * scale - padX, this.width),
      this.#snap((rect[1] - corner[1]) * scale - padY, this.height),
      this.#snap((rect[2] - corner[0]) * scale + padX, this.width),
      this.#snap((rect[3] - corner[1]) * scale + padY, this.height),
    ];
  }

  /** @param {number} value @param {number} limit */
  #snap(value, limit) {
    return Math.round(clamp(value, -BLEED, limit + BLEED) * this.density) / this.density;
  }

  /** @param {string} colour @param {Manner} manner */
  #ink(colour, { alpha = 1, width = 1, dashed = false }) {
    const { context } = this;
    context.strokeStyle = this.palette.colour(colour);
    context.globalAlpha = alpha;
    context.lineWidth = width;
    context.setLineDash(dashed ? [5, 4] : []);
  }

  /** @param {string} colour */
  #paint(colour, alpha = 1) {
    this.context.fillStyle = this.palette.colour(colour);
    this.context.globalAlpha = alpha;
  }

  /** @param {Rect} rect @param {string} colour @param {Manner} manner */
  fill(rect, colour, { alpha, least, inset } = {}) {
    const [left, top, right, bottom] = this.pixels(rect, least, inset);
    this.#paint(colour, alpha);
    this.context.fillRect(left, top, right - left, bottom - top);
  }

  /** The line lies inside the rectangle. @param {Rect} rect @param {string} colour @param {Manner} manner */
  outline(rect, colour, manner = {}) {
    const { width = 1, least, inset } = manner;
    const [left, top, right, bottom] = this.pixels(rect, least, inset);
    this.#ink(colour, manner);
    this.context.strokeRect(left + width / 2, top + width / 2, right - left - width, bottom - top - width);
  }

  /** @param {CanvasImageSource & { width: number, height: number }} image @param {Rect} rect */
  image(image, rect, alpha = 1) {
    const [left, top] = this.pixel([rect[0], rect[1]]);
    const [right, bottom] = this.pixel([rect[2], rect[3]]);
    this.context.globalAlpha = alpha;
    this.context.drawImage(image, left, top, right - left, bottom - top);
  }

  /** @param {(Point | Vector)[]} points @param {string} colour @param {Manner} manner */
  path(points, colour, manner = {}) {
    const pixels = points.map((point) => this.pixel(point));
    this.#ink(colour, manner);
    this.context.beginPath();
    for (let place = 1; place < pixels.length; place++) this.#segment(pixels[place - 1], pixels[place]);
    this.context.stroke();
  }

  /** Adds the part that is near the canvas. @param {Point} from @param {Point} to */
  #segment(from, to) {
    let [enter, leave] = [0, 1];
    for (const [axis, limit] of [this.width, this.height].entries()) {
      const ends = [-BLEED, limit + BLEED].map((edge) => (edge - from[axis]) / (to[axis] - from[axis]));
      enter = Math.max(enter, Math.min(...ends));
      leave = Math.min(leave, Math.max(...ends));
    }
    if (!(enter < leave)) return;
    this.context.moveTo(from[0] + (to[0] - from[0]) * enter, from[1] + (to[1] - from[1]) * enter);
    this.context.lineTo(from[0] + (to[0] - from[0]) * leave, from[1] + (to[1] - from[1]) * leave);
  }

  /** @param {Point} from @param {Point} to @param {string} colour @param {Manner} manner */
  arrow(from, to, colour, manner = {}) {
    const { context } = this;
    this.path([from, to], "ground", { width: (manner.width ?? 1) + 2, alpha: 0.7 });
    this.path([from, to], colour, manner);
    if (Math.hypot(to[0] - from[0], to[1] - from[1]) * this.scale < ARROW_HEAD) return;
    context.save();
    context.translate(...this.pixel(to));
    context.rotate(Math.atan2(to[1] - from[1], to[0] - from[0]));
    this.#paint(colour);
    context.fill(new Path2D(`M0 0l${-ARROW_HEAD * 1.4} ${-ARROW_HEAD * 0.6}v${ARROW_HEAD * 1.2}z`));
    context.restore();
  }

  /** @param {Point | Vector} point @param {number} radius In centimetres. @param {string} colour @param {Manner} manner */
  circle(point, radius, colour, manner = {}) {
    this.#ink(colour, manner);
    this.context.beginPath();
    this.context.arc(...this.pixel(point), radius * this.scale, 0, 2 * Math.PI);
    this.context.stroke();
  }

  /** A shape in pixels, about its origin. @param {Point | Vector} point @param {Path2D} shape @param {string} colour */
  symbol(point, shape, colour) {
    const { context } = this;
    context.save();
    context.translate(...this.pixel(point));
    this.#ink("ground", { width: 3 });
    context.lineJoin = "round";
    context.stroke(shape);
    this.#paint(colour);
    context.fill(shape, "evenodd");
    context.restore();
  }

  /**
   * @param {string} words
   * @param {Point} pixel
   * @param {{ colour?: string, align?: CanvasTextAlign, bold?: boolean, halo?: boolean }} manner
   */
  text(words, [x, y], { colour = "text", align = "center", bold = false, halo = true } = {}) {
    const { context } = this;
    this.#font(bold);
    context.textAlign = align;
    context.textBaseline = "middle";
    if (halo) {
      this.#ink("ground", { width: 3, alpha: 0.85 });
      context.lineJoin = "round";
      context.strokeText(words, x, y);
      context.lineJoin = "miter";
    }
    this.#paint(colour);
    context.fillText(words, x, y);
  }

  /** @param {string} words */
  textWidth(words) {
    this.#font(false);
    return this.context.measureText(words).width;
  }

  /** @param {boolean} bold */
  #font(bold) {
    this.context.font = `${bold ? 600 : 400} 11px ${this.palette.font}`;
  }
}
