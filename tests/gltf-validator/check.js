// Validates the files whose paths are on standard input, one a line.
const fs = require("fs");
const validator = require("gltf-validator");

const WARNING = 1;
// Notes that are neither errors nor warnings, and would crowd those out of the report.
const ignoredIssues = ["NODE_EMPTY", "ACCESSOR_INDEX_TRIANGLE_DEGENERATE"];

async function main() {
  const files = fs.readFileSync(0, "utf8").split("\n").filter(Boolean);
  let faults = 0;
  for (const file of files) {
    const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), { ignoredIssues });
    for (const issue of report.issues.messages.filter((issue) => issue.severity <= WARNING)) {
      console.log(`${file}: ${issue.code} at ${issue.pointer}: ${issue.message}`);
      faults += 1;
    }
  }
  console.log(`${files.length} files, ${faults} errors and warnings`);
  process.exitCode = faults > 0 || files.length === 0 ? 1 : 0;
}

main();
