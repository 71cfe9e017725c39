// Write src/generated/GROUP.ts from the Python models, for the groups named or else for all.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

const python = process.env.PYTHON ?? "../.venv/bin/python";
const ask = (...args) => JSON.parse(execFileSync(python, ["scripts/schema.py", ...args]));
const folder = process.env.TYPES_DIR ?? "src/generated";
const named = process.argv.slice(2);

for (const group of named.length ? named : ask()) {
  const source = await compile(ask(group), "AnyModel", {
    bannerComment: "// Generated from the Python models by `npm run types`. Do not edit.",
    additionalProperties: false,
    style: { printWidth: 110 },
  });
  writeFileSync(`${folder}/${group}.ts`, source);
}
