// Joins the editor, the data, the commands and the results.

import { byId, download, html, tell } from "./dom.js";
import { createEditor } from "./editor.js";
import { showRun } from "./results.js";
import { Run } from "./run.js";
import { Solver } from "./solver.js";
import { addressOf, fromBase64, keep, recall, sharedWork, toBase64 } from "./store.js";

const REDRAW_MILLISECONDS = 200;
const LARGEST_FILE = 20e6;
/** The solver's task for each button, with what it adds to the job. */
const COMMANDS = {
  solve: { command: "solve", improving: true, timelines: true, save: ["json", "csv"] },
  count: { command: "solve", count: true, n: null, best: null },
  trace: { command: "solve", trace_html: true, best: null },
  compare: { command: "compare" },
  explain: { command: "explain" },
  propagate: { command: "propagate", trace: true },
  marginals: { command: "marginals" },
};

const [searcher, assistant] = [new Solver(), new Solver()];
const settings = byId("settings");
const editor = createEditor(byId("editor"), ask, changed);
let [name, files, current] = ["model.csp", [], null];

const isModel = (file) => file.name.endsWith(".csp");
const work = () => ({
  name,
  text: editor.state.doc.toString(),
  defines: byId("defines").value,
  files,
  settings: Object.fromEntries(new FormData(settings)),
});

async function ask(question, offset = 0) {
  const included = files
    .filter(isModel)
    .map((it) => [it.name, new TextDecoder().decode(fromBase64(it.base64))]);
  const request = { ask: question, name, text: work().text, files: Object.fromEntries(included), offset };
  let answer = null;
  const onText = (text) => {
    answer = JSON.parse(text);
  };
  // Without an answer there are no marks, and Solve tells what is wrong.
  await assistant.call("assist", request, onText).catch(() => {});
  return answer;
}

/** From here on the address would reopen an older model. */
function changed() {
  if (location.hash) history.replaceState(null, "", location.pathname);
  tell(
    keep("cspc.work", work())
      ? ""
      : "The browser has no room to keep this work, so save it before you reload.",
  );
}

function setText(text) {
  editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: text } });
}

function setFiles(all) {
  files = all;
  const item = (file) => {
    const onclick = () => setFiles(files.filter((other) => other !== file));
    return html(
      "li",
      {},
      file.name,
      html("button", { type: "button", "aria-label": `Remove ${file.name}`, onclick }, "×"),
    );
  };
  byId("files").replaceChildren(...files.map(item));
  changed();
}

function open(opened) {
  name = opened.name;
  byId("name").textContent = name;
  byId("defines").value = opened.defines ?? "";
  for (const control of opened.settings ? settings.querySelectorAll("[name]") : []) {
    if (control.type === "checkbox") control.checked = control.name in opened.settings;
    else control.value = opened.settings[control.name] ?? "";
  }
  setText(opened.text);
  setFiles(opened.files);
}

/** A model takes the editor's place, unless the text there includes it. */
async function addFiles(dropped) {
  for (const file of [...dropped]) {
    if (file.size > LARGEST_FILE) return tell(`${file.name} is over the playground's limit of 20 MB.`);
    if (isModel(file) && !work().text.includes(`"${file.name}"`)) {
      open({ ...work(), name: file.name, text: await file.text() });
    } else {
      const base64 = toBase64(new Uint8Array(await file.arrayBuffer()));
      setFiles([...files.filter((other) => other.name !== file.name), { name: file.name, base64 }]);
    }
  }
}

function jobFor(command) {
  const {
    text,
    defines,
    settings: { n, seconds, ...strategies },
  } = work();
  const define = (defines.match(/("(\\.|[^"\\])*"|[^;])+/g) ?? []).map((it) => it.trim()).filter(Boolean);
  // A file that a parameter names, as in `hours=@hours.csv`, is not read as a table too.
  const isData = (file) =>
    !isModel(file) && !define.some((it) => it.split("=@")[1]?.split("#")[0] === file.name);
  return {
    model: name,
    files: { ...Object.fromEntries(files.map((it) => [it.name, [...fromBase64(it.base64)]])), [name]: text },
    data: files.filter(isData).map((it) => it.name),
    define,
    strategies: Object.keys(strategies),
    n: n ? Number(n) : null,
    ...(n === "best" && { n: null, best: 10 }),
    time_limit: seconds ? Number(seconds) : null,
    ...COMMANDS[command],
  };
}

async function start(command) {
  if (current) searcher.stop();
  const run = new Run(command);
  let drawn = 0;
  const draw = () => {
    if (drawn !== run.lines.length) showRun(run, name, true);
    drawn = run.lines.length;
  };
  const timer = setInterval(draw, REDRAW_MILLISECONDS);
  current = run;
  showRun(run, name, true);
  byId("stop").disabled = false;
  try {
    run.isStopped = !(await searcher.call("solve", jobFor(command), (text) => run.add(text)));
  } catch (failure) {
    run.add(
      JSON.stringify({
        type: "error",
        text: `${failure.message}\nThe model may be too large for a browser.`,
      }),
    );
  }
  clearInterval(timer);
  if (current !== run) return;
  current = null;
  if (document.activeElement === byId("stop")) byId(command).focus();
  byId("stop").disabled = true;
  showRun(run, name, false);
  keep("cspc.run", { command, lines: run.lines, isStopped: run.isStopped }, { lasting: false });
}

async function share() {
  history.replaceState(null, "", await addressOf(work()));
  const isCopied = await navigator.clipboard?.writeText(location.href).then(
    () => true,
    () => false,
  );
  tell(`This page's address now holds the model and its data.${isCopied ? " It has been copied." : ""}`);
}

async function format() {
  const formatted = await ask("format");
  if (formatted === null) tell("The model cannot be formatted until its syntax errors are mended.");
  else setText(formatted);
}

function restyle(change = {}) {
  const look = { size: 15, ...recall("cspc.look"), ...change };
  keep("cspc.look", look);
  document.documentElement.style.fontSize = `${look.size}px`;
  document.documentElement.style.colorScheme = look.scheme ?? "";
}

function bindLook() {
  const { style } = document.documentElement;
  const resize = (by) =>
    restyle({ size: Math.min(Math.max(Number.parseInt(style.fontSize, 10) + by, 11), 29) });
  const isDark = () =>
    style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  byId("smaller").onclick = () => resize(-2);
  byId("larger").onclick = () => resize(2);
  byId("theme").onclick = () => restyle({ scheme: isDark() ? "light" : "dark" });
  restyle();
}

function bindControls(examples) {
  for (const command of Object.keys(COMMANDS)) byId(command).onclick = () => start(command);
  Object.assign(settings, { onchange: changed, onsubmit: () => false });
  byId("defines").oninput = changed;
  byId("stop").onclick = () => searcher.stop();
  byId("share").onclick = share;
  byId("format").onclick = format;
  byId("save").onclick = () => download(name, work().text);
  byId("pick").onclick = () => byId("picker").click();
  byId("picker").onchange = async ({ target }) => {
    await addFiles(target.files);
    target.value = "";
  };
  byId("examples").append(
    ...examples.map((it) => html("option", { value: it.name }, it.name.slice(0, -4).replaceAll("_", " "))),
  );
  byId("examples").onchange = ({ target }) =>
    target.value && open(examples.find((it) => it.name === target.value));
  addEventListener("dragover", (event) => event.preventDefault());
  const onDrop = (event) => {
    if (event.dataTransfer.files.length === 0) return;
    event.preventDefault();
    event.stopPropagation();
    addFiles(event.dataTransfer.files);
  };
  addEventListener("drop", onDrop, { capture: true });
  addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
    if (key === "Enter" && (ctrlKey || metaKey || target === byId("defines"))) start("solve");
  });
  addEventListener("hashchange", async () => {
    const shared = await sharedWork();
    if (shared) open(shared);
  });
}

const examples = globalThis.EXAMPLES;
const [address, shared] = [location.hash, await sharedWork()];
const [complaint, earlier] = [byId("notice").textContent, !shared && recall("cspc.run")];
bindLook();
bindControls(examples);
open(shared ?? recall("cspc.work") ?? examples.find((it) => it.name === "queens.csp"));
if (shared) history.replaceState(null, "", address);
if (complaint) tell(complaint);
if (earlier) {
  const run = Object.assign(new Run(earlier.command), { isStopped: earlier.isStopped });
  run.add(earlier.lines.join("\n"));
  showRun(run, name, false);
}
