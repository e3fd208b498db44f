import { byId, CHARACTER_WIDTH, element, greatest, pathTo, reveal } from "./search.js";

const LEVEL_HEIGHT = 28;
const NODE_HEIGHT = 18;
const LONGEST_LABEL = 32;
/** The names of the levels may take this much of the pane. */
const LEVEL_SHARE = 0.45;

const levelY = (depth) => (depth + 0.7) * LEVEL_HEIGHT;
const widest = (texts) => greatest(texts.map(({ length }) => length)) * CHARACTER_WIDTH;

/** Long names mostly differ at their ends, so the middle goes. */
function abridged(text) {
  const letters = [...text];
  if (letters.length <= LONGEST_LABEL) return text;
  return `${letters.slice(0, 10).join("")}…${letters.slice(11 - LONGEST_LABEL).join("")}`;
}

function shape(tag, attributes, text = "") {
  const made = document.createElementNS(byId("tree").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

/** Gives `parent` an element for each item, in order. Those that stay are not made again, and keep the focus. */
function arrange(parent, known, items, make) {
  const wanted = new Set(items);
  for (const [item, made] of known) {
    if (!wanted.has(item) && known.delete(item)) made.remove();
  }
  let next = null;
  for (const item of items.toReversed()) {
    if (!known.has(item)) known.set(item, parent.insertBefore(make(item), next));
    next = known.get(item);
  }
}

/** The calls made so far. A first child lies under its parent, so nothing moves as the tree grows. */
export class Tree {
  pane = byId("canopy");
  layers = ["edges", "path", "nodes"].map(() => byId("tree").appendChild(shape("g", {})));
  drawn = { edges: new Map(), path: new Map(), nodes: new Map(), levels: new Map() };

  constructor(nodes, nameOf, goTo) {
    Object.assign(this, { nodes, nameOf, goTo });
    const tries = nodes.filter(({ parent }) => parent).map(({ opening }) => opening);
    this.nodeWidth = Math.max(NODE_HEIGHT, widest(tries.map(({ label }) => abridged(label))) + 8);
    let column = -1;
    let deepest = 0;
    nodes.forEach((node, index) => {
      if (!node.parent || node.parent !== nodes[index - 1]) column += 1;
      Object.assign(node, { x: (column + 0.5) * (this.nodeWidth + 8) + 8, y: levelY(node.opening.depth) });
      deepest = Math.max(deepest, node.opening.depth);
    });
    this.height = levelY(deepest + 0.7);
    const width = `min(${widest(tries.map((it) => this.levelName(it))) + 16}px, ${100 * LEVEL_SHARE}%)`;
    Object.assign(byId("levels").style, { width, height: `${this.height}px` });
    this.pane.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.pane);
  }

  show(step) {
    this.step = step;
    const { x, y } = (step.best ?? step).node;
    const width = this.nodes[step.operations - 1].x + this.nodeWidth + 40;
    Object.assign(byId("tree").style, { width: `${width}px`, height: `${this.height}px` });
    const reach = this.nodeWidth / 2 + 30;
    const [left, right] = [x - reach, byId("levels").offsetWidth + x + reach];
    reveal(this.pane, { left, right, top: y - 2 * LEVEL_HEIGHT, bottom: y + 1.5 * LEVEL_HEIGHT });
    this.draw();
  }

  /** Draws only what is in view, however large the tree. */
  draw() {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.pane;
    const isLevelInView = ({ y }) =>
      y > scrollTop - LEVEL_HEIGHT && y < scrollTop + clientHeight + LEVEL_HEIGHT;
    const reachesView = (node) => node.x > scrollLeft - this.nodeWidth && isLevelInView(node);
    const startsInView = ({ x }) => x < scrollLeft + clientWidth;
    const made = this.nodes.slice(0, this.step.operations).filter(reachesView);
    const path = new Set(pathTo(this.step.best ?? this.step));
    const edges = made.filter(({ parent }) => parent && startsInView(parent));
    const [{ drawn, layers }, onPath] = [this, edges.filter((node) => path.has(node))];
    arrange(layers[0], drawn.edges, edges, (node) => this.drawEdge(node, ""));
    arrange(layers[1], drawn.path, onPath, (node) => this.drawEdge(node, "onPath"));
    arrange(layers[2], drawn.nodes, made.filter(startsInView), (node) => this.drawNode(node));
    for (const [node, { classList }] of drawn.nodes) {
      classList.toggle("onPath", path.has(node));
      classList.toggle("current", node === this.step.node);
      if (node.ending) classList.toggle(node.ending.kind, node.ending.index <= this.step.index);
    }
    const assigned = [...path].filter((node) => node.parent && isLevelInView(node));
    arrange(byId("levels"), drawn.levels, assigned, (node) => this.drawLevel(node));
  }

  levelName({ variable, label }) {
    return `${this.nameOf(variable)} = ${label}`;
  }

  drawLevel({ opening, y }) {
    const level = element("div", "");
    level.appendChild(element("span", "", this.levelName(opening)));
    level.title = this.levelName(opening);
    level.style.top = `${y}px`;
    return level;
  }

  drawEdge({ x, y, parent }, className) {
    const middle = y - LEVEL_HEIGHT / 2;
    const turn = x === parent.x ? "" : `V${middle}H${x - 5}q5 0 5 5`;
    return shape("path", { d: `M${parent.x} ${parent.y}${turn}V${y}`, class: className });
  }

  drawNode({ x, y, opening, ending, number }) {
    const group = shape("g", {
      class: "node",
      transform: `translate(${x} ${y})`,
      role: "button",
      tabindex: 0,
    });
    const [width, height] = [this.nodeWidth, NODE_HEIGHT];
    group.append(
      shape("title", {}, `operation ${number}: ${opening.text}`),
      shape("rect", { x: -width / 2, y: -height / 2, width, height, rx: height / 2 }),
      shape("text", {}, abridged(opening.label ?? "•")),
    );
    // A node that is drawn as a dead end or a solution leads to that step.
    const go = () => this.goTo((ending?.index <= this.step.index ? ending : opening).index);
    group.addEventListener("click", go);
    group.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      go();
    });
    return group;
  }
}
