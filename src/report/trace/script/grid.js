import { byId, element, greatest, pathTo, reveal } from "./search.js";

/** So many rows are drawn at a time, around the variable at work. */
const ROWS_DRAWN = 100;
/** A two-dimensional array with more values in a domain is drawn as rows. */
const MOST_IN_A_SQUARE = 25;
const LOSS_STYLES = { try: "removed", skip: "removed", remove: "removed", ruleOut: "ruledOut" };

/** For each variable, what has happened to its values by this step. Later layers cover earlier ones. */
function layersAt(step) {
  const layers = new Map();
  const add = (variable, layer) => {
    if (!layers.has(variable)) layers.set(variable, []);
    layers.get(variable).push(layer);
  };
  for (const { opening, losses } of pathTo(step)) {
    const { variable, ranks, label } = opening;
    if (opening.kind === "try") add(variable, { ranks, label, style: "assigned" });
    for (const loss of losses) {
      if (loss.index > step.index) break;
      const style = loss === step && loss.kind !== "try" ? "struck" : LOSS_STYLES[loss.kind];
      add(loss.variable, { ranks: loss.ranks, style });
      if (loss.remains) add(loss.variable, { ...loss.remains, style: "remains" });
    }
  }
  return layers;
}

/** A cell for each value. They are made once, and a step touches only those that it changes. */
class Cells {
  root = element("div", "cells");

  constructor({ labels }) {
    this.root.append(...labels.map((label) => element("span", "cell", label)));
    this.root.style.setProperty("--across", Math.ceil(Math.sqrt(labels.length)));
    this.styles = labels.map(() => "");
  }

  paint(layers) {
    const styles = this.styles.map(() => "");
    for (const { ranks, style } of layers) {
      if (style === "assigned") styles.fill("unused");
      for (const [first, length] of ranks) styles.fill(style, first, first + length);
    }
    styles.forEach((style, rank) => {
      if (style !== this.styles[rank]) this.root.children[rank].className = `cell ${style}`;
    });
    const standing = styles.filter((style) => ["", "assigned", "struck"].includes(style));
    this.root.classList.toggle("single", standing.length === 1);
    this.styles = styles;
  }
}

/** A bar for many values. */
class Bar {
  root = element("div", "wide");

  constructor(domain) {
    this.domain = domain;
  }

  paint(layers) {
    const [{ size, labels }, signature] = [this.domain, JSON.stringify(layers)];
    if (signature === this.signature) return;
    this.signature = signature;
    const bar = element("div", "bar");
    const paint = (style, first, length) => {
      const part = bar.appendChild(element("span", `cell ${style}`));
      part.style.left = `min(${(100 * first) / size}%, 100% - 3px)`;
      part.style.width = `${(100 * length) / size}%`;
    };
    const latest = layers.findLast(({ label }) => label !== undefined);
    for (const { ranks, style } of layers.filter((layer) => layer.style !== "remains" || layer === latest)) {
      if (style === "assigned") paint("unused", 0, size);
      for (const [first, length] of ranks) paint(style, first, length);
    }
    const caption = latest?.label ?? labels.join("..");
    this.root.replaceChildren(bar, element(latest?.style === "assigned" ? "b" : "span", "", caption));
  }
}

/** The domains: a row for each variable, or a square for each element of a two-dimensional array. */
export class Grid {
  pane = byId("grid");
  list = element("div", "rows");
  /** Those that are drawn, by variable. */
  views = new Map();
  firstRow = null;

  constructor(about) {
    this.about = about;
    this.names = new Map(about.rows.map(({ id, name }) => [id, name]));
    const fits = ({ domain, square }) => square && about.domains[domain].size <= MOST_IN_A_SQUARE;
    const arrays = [...Map.groupBy(about.rows, (row) => row.square?.[0]).values()];
    const isWhole = about.rows.length === about.variables;
    const boards = isWhole ? arrays.filter((rows) => rows.every(fits)) : [];
    this.pane.append(...boards.map((rows) => this.drawArray(rows)), this.list);
    this.rows = about.rows.filter(({ id }) => !this.views.has(id));
    this.positions = new Map(this.rows.map(({ id }, position) => [id, position]));
    const domains = this.rows.map(({ domain }) => about.domains[domain]);
    const isSquare = ({ size, labels }) => size === labels.length && labels.every((it) => it.length < 3);
    this.list.classList.toggle("board", domains.every(isSquare));
    this.list.style.setProperty("--columns", greatest(domains.map(({ size }) => size)));
    this.list.style.setProperty("--name", `${greatest(this.rows.map(({ name }) => name.length)) + 3}ch`);
    this.list.style.setProperty("--rows", this.rows.length);
    if (about.variables === 0) this.pane.textContent = "The model has no variables.";
  }

  nameOf(variable) {
    return this.names.get(variable);
  }

  addView({ id, name, domain }, className) {
    const values = this.about.domains[domain];
    const painter = new (values.size === values.labels.length ? Cells : Bar)(values);
    const box = element("div", className);
    box.title = name;
    if (className === "row") box.append(element("span", "name", name));
    box.append(painter.root);
    this.views.set(id, { box, painter });
    return box;
  }

  drawArray(rows) {
    const [down, across] = [1, 2].map((axis) => [...new Set(rows.map(({ square }) => square[axis]))]);
    const array = element("div", "array");
    const put = (child, row, column) => {
      array.appendChild(child).style.gridArea = `${row + 2} / ${column + 2}`;
    };
    put(element("b", "heading", rows[0].square[0]), -1, -1);
    for (const [at, label] of down.entries()) put(element("span", "heading", label), at, -1);
    for (const [at, label] of across.entries()) put(element("span", "heading", label), -1, at);
    for (const row of rows) {
      put(this.addView(row, "square"), down.indexOf(row.square[1]), across.indexOf(row.square[2]));
    }
    const domains = rows.map(({ domain }) => this.about.domains[domain]);
    const letters = greatest(domains.flatMap(({ labels }) => labels.map(({ length }) => length)));
    array.style.setProperty(
      "--letters",
      letters * Math.ceil(Math.sqrt(greatest(domains.map((it) => it.size)))),
    );
    array.style.setProperty("--columns", across.length);
    array.style.setProperty("--rows", down.length);
    return array;
  }

  /** Moves the window of rows, if the variable lies outside it. */
  drawRows(variable) {
    const focus = this.positions.get(variable) ?? this.firstRow ?? 0;
    if (this.firstRow !== null && focus >= this.firstRow && focus < this.firstRow + ROWS_DRAWN) return;
    for (const { id } of this.drawn ?? []) this.views.delete(id);
    this.firstRow = Math.max(0, Math.min(focus - ROWS_DRAWN / 2, this.rows.length - ROWS_DRAWN));
    this.drawn = this.rows.slice(this.firstRow, this.firstRow + ROWS_DRAWN);
    this.list.replaceChildren(...this.drawn.map((row) => this.addView(row, "row")));
    const [shown, all] = [this.views.size, this.about.variables];
    byId("window").textContent = shown < all ? `${shown} of ${all} variables` : "";
  }

  /** The verdict shows the last solution, which is the best. */
  show(current) {
    const step = current.best ?? current;
    this.drawRows(step.variable);
    const layers = layersAt(step);
    for (const [id, { box, painter }] of this.views) {
      painter.paint(layers.get(id) ?? []);
      box.classList.toggle("current", id === step.variable);
      box.classList.toggle("failed", id === step.variable && step.kind === "fail");
      box.classList.toggle("other", id === step.other);
    }
    this.pane.classList.toggle("solved", step.kind === "solution");
    if (this.views.has(step.variable)) this.bringIntoView(this.views.get(step.variable).box);
  }

  bringIntoView(box) {
    const value = box.matches(".square") ? box : box.querySelector(".struck, .assigned");
    const [own, origin] = [(value ?? box).getBoundingClientRect(), this.pane.getBoundingClientRect()];
    const [x, y] = [this.pane.scrollLeft - origin.left, this.pane.scrollTop - origin.top];
    // The names stay put, and cover what scrolls under them.
    const covered = box.querySelector(".name")?.offsetWidth ?? 0;
    const sides = value ? { left: x + own.left - covered - 12, right: x + own.right + 12 } : {};
    reveal(this.pane, { ...sides, top: y + own.top - 40, bottom: y + own.bottom + 40 });
  }
}
