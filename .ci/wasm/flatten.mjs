// Flattens models with MiniZinc's WebAssembly build, and writes MODEL.fzn beside each.
// Usage: node flatten.mjs PACKAGE SOLVERS MODEL...
// PACKAGE is the folder of the npm package `minizinc`, and SOLVERS the one that `cspc minizinc install` wrote.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { runInThisContext } from "node:vm";

const [packageFolder, solvers, ...models] = process.argv.slice(2);
const dist = resolve(packageFolder, "dist");
const read = (/** @type {string[]} */ ...path) => readFileSync(join(...path), "utf8");

// Under Node the package calls a native MiniZinc, so this gives its browser worker the globals that it needs.
/** @type {(event: {data: object}) => Promise<void>} */
let listener;
/** @type {{type: string, code?: number, stderr?: string, outputFiles?: Record<string, string>}} */
let reply;
Object.assign(globalThis, {
  require: createRequire(import.meta.url),
  __dirname: dist,
  __filename: join(dist, "minizinc-worker.js"),
  addEventListener: (/** @type {string} */ _type, /** @type {typeof listener} */ added) => {
    listener = added;
  },
  postMessage: (/** @type {typeof reply} */ message) => {
    if (message.type === "exit") reply = message;
  },
});
runInThisContext(read(dist, "minizinc-worker.js"));
await listener({ data: { wasmURL: join(dist, "minizinc.wasm"), dataURL: join(dist, "minizinc.data") } });

/** @type {Record<string, string>} */
const files = { "cspc.msc": read(solvers, "cspc.msc") };
const library = JSON.parse(files["cspc.msc"]).mznlib;
for (const name of readdirSync(join(solvers, library))) {
  files[`${library}/${name}`] = read(solvers, library, name);
}

let failures = 0;
for (const model of models) {
  files["model.mzn"] = read(model);
  const args = ["--solver", "cspc.msc", "--compile", "--no-output-ozn", "model.mzn"];
  await listener({ data: { files, args, outputFiles: ["model.fzn"] } });
  // A warning about the library would reach every user, so it fails too.
  if (reply.code !== 0 || reply.stderr?.includes(library)) {
    console.error(`FAILED: ${files["model.mzn"]}${reply.stderr}`);
    failures += 1;
  }
  writeFileSync(`${model}.fzn`, reply.outputFiles?.["model.fzn"] ?? "");
}
process.exit(failures === 0 ? 0 : 1);
