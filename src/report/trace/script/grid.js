import { byId, CHARACTER_WIDTH, element, greatest, pathTo, reveal } from "./search.js";

/** So many rows are drawn at a time, around the variable at work. */
const ROWS_DRAWN = 100;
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
    for (const loss of losses.filter(({ index }) => index <= step.index)) {
      const style = loss === step && loss.kind !== "try" ? "struck" : LOSS_STYLES[loss.kind];
      add(loss.variable, { ranks: loss.ranks, style });
      if (loss.remains) add(loss.variable, { ...loss.remains, style: "remains" });
    }
  }
  return layers;
}

function drawCells({ labels }, layers) {
  const styles = labels.map(() => "");
  for (const { ranks, style } of layers) {
    if (style === "assigned") styles.fill("unused");
    for (const [first, length] of ranks) styles.fill(style, first, first + length);
  }
  const cells = element("div", "cells");
  labels.forEach((label, rank) => {
    cells.appendChild(element("span", `cell ${styles[rank]}`, label)).title = label;
  });
  return cells;
}

function drawBar({ size, labels }, layers) {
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
  const wide = element("div", "wide");
  wide.append(
    bar,
    element(latest?.style === "assigned" ? "b" : "span", "", latest?.label ?? labels.join("..")),
  );
  return wide;
}

/** The domains: a row for each variable, and a cell for each value or a bar for many. */
export class Grid {
  pane = byId("grid");
  firstRow = 0;

  constructor(about) {
    this.about = about;
    this.positions = new Map(about.rows.map(({ id }, position) => [id, position]));
    const isSquare = ({ size, labels }) => size === labels.length && labels.every((it) => it.length < 3);
    this.pane.classList.toggle("board", about.domains.every(isSquare));
    this.pane.style.setProperty("--columns", greatest(about.domains.map(({ size }) => size)));
    this.pane.style.setProperty(
      "--name",
      `${greatest(about.rows.map(({ name }) => name.length)) * CHARACTER_WIDTH}px`,
    );
    this.pane.style.setProperty("--rows", about.rows.length);
    if (about.variables === 0) this.pane.textContent = "The model has no variables.";
  }

  nameOf(variable) {
    return this.about.rows[this.positions.get(variable)].name;
  }

  show(step) {
    const { rows, variables } = this.about;
    if (variables === 0) return;
    const focus = this.positions.get(step.variable) ?? this.firstRow;
    if (focus < this.firstRow || focus >= this.firstRow + ROWS_DRAWN) {
      this.firstRow = Math.max(0, Math.min(focus - ROWS_DRAWN / 2, rows.length - ROWS_DRAWN));
    }
    const layers = layersAt(step);
    const drawn = rows.slice(this.firstRow, this.firstRow + ROWS_DRAWN);
    this.pane.replaceChildren(...drawn.map((row) => this.drawRow(row, layers.get(row.id) ?? [], step)));
    this.pane.classList.toggle("solved", step.kind === "solution");
    byId("window").textContent = drawn.length < variables ? `${drawn.length} of ${variables} variables` : "";
    const row = this.pane.querySelector(".current");
    if (row) {
      reveal(this.pane, { top: row.offsetTop - 40, bottom: row.offsetTop + row.offsetHeight + 40 });
    }
  }

  drawRow({ id, name, domain }, layers, step) {
    const values = this.about.domains[domain];
    const row = element("div", "row");
    row.classList.toggle("current", id === step.variable);
    row.classList.toggle("failed", id === step.variable && step.kind === "fail");
    row.classList.toggle("other", id === step.other);
    row.appendChild(element("span", "name", name)).title = name;
    row.append((values.size === values.labels.length ? drawCells : drawBar)(values, layers));
    return row;
  }
}
