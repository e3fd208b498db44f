// The modules of this folder are joined into one, without their imports, so top-level names must not clash.
// The user's text reaches the page only as textContent.

export const byId = (id) => document.getElementById(id);

/** Of the monospace text in the grid and the tree, in pixels. */
export const CHARACTER_WIDTH = 7.3;

export const greatest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), 1);

export function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** Scrolls a pane, and not the page, no further than brings a box in it into view. */
export function reveal(pane, { left = Infinity, right = 0, top, bottom }) {
  pane.scrollTo(
    Math.min(Math.max(pane.scrollLeft, right - pane.clientWidth), left),
    Math.min(Math.max(pane.scrollTop, bottom - pane.clientHeight), top),
  );
}

/** The steps, and a node for each operation. Each step belongs to the node whose call takes it. */
export class Search {
  steps = [];
  nodes = [];

  constructor(events, verdict) {
    const path = [];
    let solutions = 0;
    for (const event of events) {
      if (event.kind === "start" || event.kind === "try") {
        const parent = path[event.depth - 1];
        path[event.depth] = { number: this.nodes.length + 1, opening: event, parent, losses: [] };
        this.nodes.push(path[event.depth]);
      }
      const node = path[event.depth];
      if (event.kind === "solution") solutions += 1;
      // What is ruled out is no step of its own, and shows with the step before it.
      if (event.kind !== "ruleOut") this.steps.push(event);
      Object.assign(event, { node, solutions, operations: this.nodes.length, index: this.steps.length - 1 });
      if (["skip", "remove", "ruleOut"].includes(event.kind)) node.losses.push(event);
      if (event.kind === "try") node.parent.losses.push(event);
      if (["fail", "solution"].includes(event.kind)) node.ending = event;
    }
    if (verdict && this.steps.length > 0) {
      const best = this.steps.findLast(({ kind }) => kind === "solution");
      const [node, operations, index] = [path[0], this.nodes.length, this.steps.length];
      this.steps.push({ kind: "verdict", text: verdict, best, node, solutions, operations, index });
    }
  }
}

/** The calls in progress at a step, outermost first. */
export function pathTo(step) {
  const path = [];
  for (let node = step.node; node; node = node.parent) path.push(node);
  return path.reverse();
}
