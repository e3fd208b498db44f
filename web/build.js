// Builds the playground into `dist/`, and with `--serve` serves it on the loopback address.
// `--profile dev` builds the solver sooner, and `--port N` picks the port.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { context } from "esbuild";

const TARGET = "wasm32-unknown-unknown";
const here = (...parts) => join(import.meta.dirname, ...parts);
const { values: flags } = parseArgs({
  options: {
    serve: { type: "boolean" },
    profile: { type: "string", default: "web" },
    port: { type: "string", default: "8000" },
  },
});

function run(program, ...words) {
  return execFileSync(program, words, {
    cwd: here(),
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
}

function buildSolver() {
  if (!existsSync(run("rustc", "--print", "target-libdir", "--target", TARGET).trim())) {
    run("rustup", "target", "add", TARGET);
  }
  const words = ["--locked", "--package", "cspc-web", "--target", TARGET, "--profile", flags.profile];
  if (flags.profile === "web") words.push("--", "-C", "link-arg=--compress-relocations");
  const messages = run("cargo", "rustc", "--message-format", "json-render-diagnostics", ...words);
  const files = messages.split("\n").flatMap((line) => (line ? (JSON.parse(line).filenames ?? []) : []));
  return files.find((name) => name.endsWith(".wasm"));
}

/** Each model, with the data file of the same name if there is one. */
function examples() {
  const names = readdirSync(here("../examples"));
  const read = (name, encoding) => readFileSync(here("../examples", name), encoding);
  return names
    .filter((name) => name.endsWith(".csp"))
    .map((name) => {
      const data = names.filter((other) => other !== name && other.split(".")[0] === name.split(".")[0]);
      return {
        name,
        text: read(name, "utf8"),
        files: data.map((it) => ({ name: it, base64: read(it, "base64") })),
      };
    });
}

/** The licences of the packages that go into the page ask to be passed on. */
function notices({ inputs }) {
  const packages = Object.keys(inputs).map((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
  const texts = [...new Set(packages.filter(Boolean))].sort().map((folder) => {
    const licence = readdirSync(here(folder)).find((name) => name.startsWith("LICENSE"));
    return `${folder.replace("node_modules/", "")}\n\n${readFileSync(here(folder, licence), "utf8")}`;
  });
  return [`cspc\n\n${readFileSync(here("../LICENSE-MIT"), "utf8")}`, ...texts].join("\n\n");
}

const solver = buildSolver();
rmSync(here("dist"), { recursive: true, force: true });
const bundler = await context({
  absWorkingDir: here(),
  entryPoints: ["src/main.js", "src/worker.js", "src/style.css", "src/index.html", "src/frame.html"],
  loader: { ".html": "copy" },
  define: { "globalThis.EXAMPLES": JSON.stringify(examples()) },
  bundle: true,
  minify: true,
  metafile: true,
  format: "esm",
  outdir: "dist",
});
writeFileSync(here("dist/notices.txt"), notices((await bundler.rebuild()).metafile));
copyFileSync(solver, here("dist/solver.wasm"));
const sizes = readdirSync(here("dist")).map((name) => gzipSync(readFileSync(here("dist", name))).length);
console.log(`Built ${here("dist")}: ${(sizes.reduce((a, b) => a + b) / 1e6).toFixed(2)} MB with gzip`);
if (flags.serve) {
  const { port } = await bundler.serve({ servedir: "dist", host: "127.0.0.1", port: Number(flags.port) });
  console.log(`The playground is at http://127.0.0.1:${port}/`);
} else {
  await bundler.dispose();
}
