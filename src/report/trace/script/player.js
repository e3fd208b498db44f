import { Grid } from "./grid.js";
import { byId, element, Search } from "./search.js";
import { Source } from "./source.js";
import { Tree } from "./tree.js";

const STRATEGY_NAMES = { mcv: "MCV", lcv: "LCV", "forward-check": "forward checking", ac3: "AC-3" };
const SHORTEST_TICK_MILLISECONDS = 20;
/** Browsers refuse to change the address much more often. */
const ADDRESS_MILLISECONDS = 150;

const grouped = (number) => number.toLocaleString("en");
const isOperation = (step) => step === step.node.opening;
const isSolution = (step) => step.kind === "solution";

/** Moves through the steps, and keeps every view on the current one. */
class Player {
  index = 0;
  timer = null;
  addressTimer = null;

  constructor(about, { steps, nodes }) {
    Object.assign(this, { steps, operations: about.operations ?? nodes.length });
    const grid = new Grid(about);
    const tree = new Tree(
      nodes,
      (variable) => grid.nameOf(variable),
      (index) => this.jump(index),
    );
    this.views = [grid, tree, new Source(about.source)];
    this.lastSolution = steps.findLastIndex(isSolution);
    byId("scrub").max = steps.length - 1;
  }

  show(index) {
    const last = this.steps.length - 1;
    this.index = Math.max(0, Math.min(index, last));
    const step = this.steps[this.index];
    byId("scrub").value = this.index;
    byId("sentence").textContent = step.text;
    byId("sentence").dataset.kind = step.kind;
    byId("counters").textContent = [
      `step ${grouped(this.index + 1)} of ${grouped(last + 1)}`,
      `operation ${grouped(step.operations)} of ${grouped(this.operations)}`,
      `${grouped(step.solutions)} ${step.solutions === 1 ? "solution" : "solutions"}`,
    ].join(" · ");
    byId("first").ariaDisabled = this.index === 0;
    byId("back").ariaDisabled = this.index === 0;
    byId("forward").ariaDisabled = this.index === last;
    byId("solution").ariaDisabled = this.index >= this.lastSolution;
    for (const view of this.views) view.show(step);
    if (this.index === last) this.pause();
    this.writeAddress();
  }

  /** At once if it has rested, and otherwise when it has. */
  writeAddress() {
    const hash = `#${this.index + 1}`;
    if (this.addressTimer !== null || (location.hash || "#1") === hash) return;
    history.replaceState(null, "", hash);
    this.addressTimer = setTimeout(() => {
      this.addressTimer = null;
      this.writeAddress();
    }, ADDRESS_MILLISECONDS);
  }

  jump(index) {
    this.pause();
    this.show(index);
  }

  /** Goes to the nearest step in a direction that passes a test, if there is one. */
  seek(direction, passes = () => true) {
    let index = this.index + direction;
    while (this.steps[index] && !passes(this.steps[index])) index += direction;
    this.jump(this.steps[index] ? index : this.index);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    byId("play").textContent = "Play";
    byId("sentence").ariaLive = "polite";
  }

  play() {
    if (this.index === this.steps.length - 1) this.show(0);
    this.pause();
    const perSecond = Number(byId("speed").value);
    const tick = Math.max(1000 / perSecond, SHORTEST_TICK_MILLISECONDS);
    // The clock sets the step, so a slow frame does not slow the playback.
    const [first, started] = [this.index, performance.now()];
    const due = () => first + Math.round((perSecond * (performance.now() - started)) / 1000);
    this.timer = setInterval(() => this.show(due()), tick);
    byId("play").textContent = "Pause";
    byId("sentence").ariaLive = "off";
  }

  toggle() {
    if (this.timer === null) this.play();
    else this.pause();
  }

  changeSpeed(notches) {
    const speed = byId("speed");
    speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + notches, speed.length - 1));
    if (this.timer !== null) this.play();
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function bindButtons(player) {
  byId("first").onclick = () => player.jump(0);
  byId("back").onclick = () => player.seek(-1);
  byId("play").onclick = () => player.toggle();
  byId("forward").onclick = () => player.seek(1);
  byId("solution").onclick = () => player.seek(1, isSolution);
  byId("scrub").oninput = ({ target }) => player.jump(Number(target.value));
  byId("speed").onchange = () => player.changeSpeed(0);
}

function bindKeys(player) {
  const actions = {
    arrowleft: ({ shiftKey }) => player.seek(-1, shiftKey ? isOperation : undefined),
    arrowright: ({ shiftKey }) => player.seek(1, shiftKey ? isOperation : undefined),
    s: ({ shiftKey }) => player.seek(shiftKey ? -1 : 1, isSolution),
    home: () => player.jump(0),
    end: () => player.jump(Infinity),
    " ": () => player.toggle(),
    "+": () => player.changeSpeed(1),
    "=": () => player.changeSpeed(1),
    "-": () => player.changeSpeed(-1),
    t: switchTheme,
  };
  document.addEventListener("keydown", (event) => {
    const action = actions[event.key.toLowerCase()];
    // A control keeps the keys that work it.
    const own = event.key === " " ? "button, select, [role=button]" : "select";
    if (action && !event.target.closest(own) && !(event.ctrlKey || event.metaKey || event.altKey)) {
      event.preventDefault();
      action(event);
    }
  });
}

function notice({ isCut, isStopped }, { steps, nodes }) {
  const shown = `its first ${grouped(steps.length - 1)} steps (${grouped(nodes.length)} operations)`;
  const cut = isCut ? `The search is too long for one page, which is cut after ${shown}.` : "";
  return `${cut} ${isStopped ? "The search was stopped before its end." : ""}`.trim();
}

function start({ about, events }) {
  const search = new Search(events, about.verdict);
  document.title = `${about.title} · cspc trace`;
  byId("title").textContent = about.title;
  const names = about.strategies.map((flag) => STRATEGY_NAMES[flag] ?? flag);
  byId("strategies").append(
    ...(names.length ? names : ["plain backtracking"]).map((it) => element("span", "", it)),
  );
  byId("notice").textContent = notice(about, search);
  byId("notice").hidden = byId("notice").textContent === "";
  byId("theme").onclick = switchTheme;
  if (search.steps.length === 0) {
    byId("sentence").textContent = "The search took no step.";
    return;
  }
  const player = new Player(about, search);
  bindButtons(player);
  bindKeys(player);
  const followAddress = () => player.jump((Number.parseInt(location.hash.slice(1), 10) || 1) - 1);
  window.addEventListener("hashchange", followAddress);
  followAddress();
}

start(JSON.parse(byId("data").textContent));
