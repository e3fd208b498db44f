import { byId, CHARACTER_WIDTH, element, greatest, pathTo, reveal } from "./search.js";

const LEVEL_HEIGHT = 27;
const NODE_HEIGHT = 18;
const LONGEST_LABEL = 10;
const LONGEST_LEVEL_NAME = 28;

const levelY = (depth) => (depth + 0.7) * LEVEL_HEIGHT;
const longest = (texts, most) => Math.min(greatest(texts.map(({ length }) => length)), most);

function shape(tag, attributes, text = "") {
  const made = document.createElementNS(byId("tree").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

/** The calls made so far. A first child lies under its parent, so nothing moves as the tree grows. */
export class Tree {
  pane = byId("canopy");

  constructor(nodes, nameOf, goTo) {
    Object.assign(this, { nodes, nameOf, goTo });
    const tries = nodes.filter(({ parent }) => parent).map(({ opening }) => opening);
    const [labels, names] = [tries.map(({ label }) => label), tries.map((it) => this.levelName(it))];
    this.nodeWidth = Math.max(NODE_HEIGHT, longest(labels, LONGEST_LABEL) * CHARACTER_WIDTH + 8);
    this.margin = longest(names, LONGEST_LEVEL_NAME) * CHARACTER_WIDTH + 16;
    let column = -1;
    let deepest = 0;
    nodes.forEach((node, index) => {
      if (!node.parent || node.parent !== nodes[index - 1]) column += 1;
      Object.assign(node, { x: (column + 0.8) * (this.nodeWidth + 8), y: levelY(node.opening.depth) });
      deepest = Math.max(deepest, node.opening.depth);
    });
    this.height = levelY(deepest + 0.7);
    Object.assign(byId("levels").style, { width: `${this.margin}px`, height: `${this.height}px` });
    this.pane.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.pane);
  }

  show(step) {
    this.step = step;
    const { x, y } = step.node;
    const width = this.nodes[step.operations - 1].x + this.nodeWidth + 40;
    Object.assign(byId("tree").style, { width: `${width}px`, height: `${this.height}px` });
    const [left, right] = [x - this.nodeWidth - 40, this.margin + x + this.nodeWidth + 40];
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
    const path = new Set(pathTo(this.step));
    const edges = made.filter(({ parent }) => parent && startsInView(parent));
    byId("tree").replaceChildren(
      ...edges.filter((node) => !path.has(node)).map((node) => this.drawEdge(node, "")),
      ...edges.filter((node) => path.has(node)).map((node) => this.drawEdge(node, "onPath")),
      ...made.filter(startsInView).map((node) => this.drawNode(node, path)),
    );
    const assigned = [...path].filter((node) => node.parent && isLevelInView(node));
    byId("levels").replaceChildren(...assigned.map((node) => this.drawLevel(node)));
  }

  levelName({ variable, label }) {
    return `${this.nameOf(variable)} = ${label}`;
  }

  drawLevel({ opening, y }) {
    const level = element("div", "", this.levelName(opening));
    level.style.top = `${y}px`;
    return level;
  }

  drawEdge({ x, y, parent }, className) {
    const middle = y - LEVEL_HEIGHT / 2;
    const turn = x === parent.x ? "" : `V${middle}H${x - 5}q5 0 5 5`;
    return shape("path", { d: `M${parent.x} ${parent.y}${turn}V${y}`, class: className });
  }

  drawNode(node, path) {
    const { x, y, opening, ending, number } = node;
    const group = shape("g", { transform: `translate(${x} ${y})` });
    group.classList.toggle("onPath", path.has(node));
    group.classList.toggle("current", node === this.step.node);
    if (ending && ending.index <= this.step.index) group.classList.add(ending.kind);
    const letters = [...(opening.label ?? "•")];
    const label = letters.length > LONGEST_LABEL ? [...letters.slice(0, LONGEST_LABEL - 1), "…"] : letters;
    const [width, height] = [this.nodeWidth, NODE_HEIGHT];
    group.append(
      shape("title", {}, `operation ${number}: ${opening.text}`),
      shape("rect", { x: -width / 2, y: -height / 2, width, height, rx: height / 2 }),
      shape("text", {}, label.join("")),
    );
    group.addEventListener("pointerdown", () => this.goTo(opening.index));
    return group;
  }
}
