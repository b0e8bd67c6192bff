// Prints the errors and warnings of Khronos's glTF validator as JSON: node validate.js FILE...
import { readFileSync } from "node:fs";
import validator from "gltf-validator";

const ERROR = 0;
const WARNING = 1;
/** @type {{errors: string[], warnings: string[]}} */
const found = { errors: [], warnings: [] };
for (const file of process.argv.slice(2)) {
  const report = await validator.validateBytes(new Uint8Array(readFileSync(file)), { maxIssues: 0 });
  for (const { severity, code, pointer, message } of report.issues.messages) {
    const list = { [ERROR]: found.errors, [WARNING]: found.warnings }[Number(severity)];
    list?.push(`${file} ${pointer}: ${code}: ${message}`);
  }
}
console.log(JSON.stringify(found));
