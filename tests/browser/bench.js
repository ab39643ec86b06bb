// How the page of `worldcook report` fares as the world grows: `tests/browser/run WORLDCOOK --bench [ACTORS...]`.
//
// Each world is `worldcook synth --format unreal --filler none`, and its page is made with the default options. The
// page is opened from disk in headless Chromium at 1440 by 900, with no GPU, so the canvas is drawn by the processor.
//
// - First draw: from the start of navigation to the end of the frame that completes the map. The median of 3.
// - A frame: the page's work in one animation frame, and the rasterising that it ordered, which reading a pixel
//   forces. The browser's compositing is not in it. The view pans 16 pixels a frame around a rectangle, for 240
//   frames, so that new ground keeps coming in. That is done at the first view, and at two fixed zooms.
// - The last column is the slowest median of the three, over that of the first world in the same run.

import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { launch, scratch, worldcook } from "./tools.js";

const SIZES = process.argv.length > 2 ? process.argv.slice(2) : ["1000", "10000", "100000"];
const VIEWS = { "Whole world": "", "4 km wide": "view=0,0,400000", "500 m wide": "view=0,0,50000" };
const FRAMES = 240;
const PIXELS_A_FRAME = 16;

/** Runs in the page before its own script, and times every frame. */
function timeFrames() {
  const request = window.requestAnimationFrame.bind(window);
  const timing = { frames: /** @type {number[]} */ ([]), firstDraw: 0, frameEnded: () => {} };
  Object.assign(window, { timing });
  window.requestAnimationFrame = (draw) =>
    request((time) => {
      const start = performance.now();
      draw(time);
      const canvas = document.querySelector("canvas");
      canvas?.getContext("2d")?.getImageData(0, 0, 1, 1);
      timing.frames.push(performance.now() - start);
      if (canvas?.ariaBusy === "false") timing.firstDraw ||= performance.now();
      timing.frameEnded();
    });
}

/** Runs in the page, with the mouse's button down. @param {{ frames: number, step: number }} pan */
async function dragAround({ frames, step }) {
  const { timing } = window;
  let [clientX, clientY] = [900, 500];
  timing.frames.length = 0;
  for (let frame = 0; frame < frames; frame++) {
    const side = Math.floor((frame / frames) * 8) % 4;
    clientX += [step, 0, -step, 0][side];
    clientY += [0, step, 0, -step][side];
    const move = new PointerEvent("pointermove", { pointerId: 1, buttons: 1, clientX, clientY });
    document.querySelector("canvas")?.dispatchEvent(move);
    await new Promise((resolve) => {
      timing.frameEnded = resolve;
    });
  }
  return timing.frames;
}

/** @param {number[]} values @param {number} share */
function quantile(values, share) {
  return values.toSorted((one, other) => one - other)[Math.floor(values.length * share)];
}

/** @param {import("playwright-core").Browser} browser @param {string} url */
async function measure(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(timeFrames);
  await page.goto(url);
  const waiting = { polling: 100, timeout: 120_000 };
  const firstDraw = await (await page.waitForFunction(() => window.timing.firstDraw, null, waiting)).jsonValue();
  await page.mouse.move(900, 500);
  await page.mouse.down();
  const frames = await page.evaluate(dragAround, { frames: FRAMES, step: PIXELS_A_FRAME });
  await page.close();
  return { firstDraw, median: quantile(frames, 0.5), slow: quantile(frames, 0.95) };
}

const browser = await launch();
const frameTitles = Object.keys(VIEWS).map((view) => `${view}: frame, median / 95th percentile`);
const titles = ["Actors", "Making the page", "File", "First draw", ...frameTitles, "Frame, over the first world's"];
console.log(`| ${titles.join(" | ")} |\n|${"--:|".repeat(titles.length)}`);
let baseline = 0;
for (const actors of SIZES) {
  const [world, file] = [scratch("world"), scratch("map.html")];
  worldcook("synth", "--out", world, "--actors", actors, "--format", "unreal", "--filler", "none");
  const start = performance.now();
  worldcook("report", world, "--out", file);
  const making = performance.now() - start;
  const runs = [];
  for (const fragment of Object.values(VIEWS)) runs.push(await measure(browser, `${pathToFileURL(file)}#${fragment}`));
  const slowest = Math.max(...runs.map((run) => run.median));
  baseline ||= slowest;
  const cells = [
    Number(actors).toLocaleString("en-US"),
    `${(making / 1000).toFixed(1)} s`,
    `${(statSync(file).size / 1e6).toFixed(1)} MB`,
    `${(
      quantile(
        runs.map((run) => run.firstDraw),
        0.5,
      ) / 1000
    ).toFixed(2)} s`,
    ...runs.map(({ median, slow }) => `${median.toFixed(1)} / ${slow.toFixed(1)} ms`),
    `${(slowest / baseline).toFixed(2)}×`,
  ];
  console.log(`| ${cells.join(" | ")} |`);
}
await browser.close();
