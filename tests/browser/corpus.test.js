import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertExplains, assertLoadsAs, drawn, open, visit } from "./page.js";
import { answer, report } from "./tools.js";

const corpus = process.env.WORLDCOOK_CORPUS;
/** Both hashes, with data layers, HLODs, level instances and labels that are not ASCII. */
const CASES = [
  "5.3-two-grids-data-layers-hlod",
  "5.5-level-instances-in-data-layers",
  "5.6-hashset-hlod-landscape",
  "5.6-nested-data-layers",
  "5.8-uefn-japanese-labels",
];

for (const name of CASES) {
  test(`corpus: ${name} agrees with simulate and explain`, { skip: !corpus && "needs the corpus" }, async (context) => {
    const { map } = JSON.parse(readFileSync(join(corpus, name, "case.json"), "utf8"));
    const project = [join(corpus, name), "--map", map];
    const page = await open(context, report(...project));
    for (const [at, hlod] of [
      ["30000,-20000,0", "on"],
      ["-90000,70000,500", "off"],
    ]) {
      await visit(page, `tab=streaming&source=${at}&hlod=${hlod}`);
      await assertLoadsAs(page, [...project, "--at", at, ...(hlod === "off" ? ["--no-hlod"] : [])]);
    }
    await assertExplains(page, project, answer("actors", ...project).actors.at(-1).guid);
    await drawn(page);
  });
}
