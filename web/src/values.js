// A variable or an output, as a line, a table or a board.

import { html } from "./dom.js";

const MOST_ROWS = 300;
const WIDEST_BOARD = 40;
const PIECES = { Q: "♛", ".": "", "#": "", true: "", false: "" };

export function written(value) {
  if (Array.isArray(value)) return `[${value.map(written).join(", ")}]`;
  if (value === null) return "-";
  if (typeof value !== "object") return `${value}`;
  const parts = Object.entries(value).map(([name, part]) => `${name}: ${written(part)}`);
  return `(${parts.join(", ")})`;
}

/** Each element after its indexes. An object's own order cannot be trusted, as numeric keys are sorted. */
function entries(value, axes) {
  if (!axes) return value.map((row) => [row.slice(0, -1), row.at(-1)]);
  if (axes.length === 0) return [[[], value]];
  return axes[0].flatMap((index, at) =>
    entries(value[Array.isArray(value) ? at : index], axes.slice(1)).map(([key, item]) => [
      [index, ...key],
      item,
    ]),
  );
}

function chunks(items, size) {
  return Array.from({ length: items.length / size }, (_, at) => items.slice(at * size, (at + 1) * size));
}

export function table(headings, rows, labels = 1) {
  const cell = (value, column) => {
    const isNumber = typeof value === "number" || typeof value === "bigint";
    const content = value instanceof Node ? value : written(value);
    return html(column < labels ? "th" : "td", { class: isNumber && "number" }, content);
  };
  const head = html(
    "thead",
    {},
    html(
      "tr",
      {},
      headings.map((it) => html("th", {}, written(it))),
    ),
  );
  const body = html(
    "tbody",
    {},
    rows.slice(0, MOST_ROWS).map((row) => html("tr", {}, row.map(cell))),
  );
  const cut = rows.length > MOST_ROWS && html("caption", {}, `The first ${MOST_ROWS} of ${rows.length} rows`);
  return html("div", { class: "scrolls" }, html("table", {}, cut, head, body));
}

function board(rows) {
  const [width, texts] = [rows[0].length, rows.flat()];
  const box = Math.sqrt(width);
  const isSudoku = Number.isInteger(box) && box > 1 && rows.every((row) => new Set(row).size === rows.length);
  const isChess = texts.includes("Q") && texts.every((text) => text === "Q" || text === ".");
  const isPicture = texts.every((text) => text !== "Q" && Object.hasOwn(PIECES, text));
  const isTiling = !isChess && texts.every((text) => /^[A-Z]$/.test(text));
  const square = (text, row, column) => {
    const isDark = isSudoku
      ? (Math.floor(row / box) + Math.floor(column / box)) % 2
      : isChess && (row + column) % 2;
    const tone =
      isPicture && ["#", "true"].includes(text) ? "filled" : isDark ? "dark" : isTiling && "tinted";
    const made = html(
      "td",
      { class: tone || false, "aria-label": text },
      isChess || isPicture ? PIECES[text] : text,
    );
    if (isTiling) made.style.setProperty("--hue", text.charCodeAt(0) * 47);
    return made;
  };
  const lines = rows.map((row, at) =>
    html(
      "tr",
      {},
      row.map((text, column) => square(text, at, column)),
    ),
  );
  const made = html("table", { class: "board" }, html("tbody", {}, lines));
  made.style.setProperty("--columns", Math.max(width, rows.length));
  return made;
}

/** The squares of a drawing that a model has made of strings, if that is what they are. */
function squaresOf(lines) {
  const words = lines.map((line) => line.split(/[ |]+/).filter(Boolean));
  const rows = words.every(({ length }) => length === 1) ? lines.map((line) => [...line]) : words;
  const isGrid = rows.every((row) => row.length === rows[0].length && row.every(({ length }) => length <= 3));
  return isGrid && rows.length > 1 && rows[0].length > 1 && rows[0].length <= WIDEST_BOARD ? rows : null;
}

function array(name, value, { kind, axes, headings, index_kinds }) {
  const all = entries(value, axes);
  const items = all.map(([, item]) => item);
  if (axes?.length === 1 && Array.isArray(value) && kind === "string") {
    const squares = squaresOf(items.map(written));
    return squares ? board(squares) : html("pre", {}, items.map(written).join("\n"));
  }
  if (kind === "record") {
    const parts = Object.keys(items.find(Boolean));
    const labels = index_kinds.map((_, at) => headings[at] ?? "");
    return table(
      [...labels, ...parts],
      all.map(([key, item]) => [...key, ...parts.map((it) => item?.[it] ?? null)]),
      labels.length,
    );
  }
  if (!axes || axes.length === 1) {
    const labels = index_kinds.map((_, at) => headings[at] ?? "");
    return table(
      [...labels, name],
      all.map(([key, item]) => [...key, item]),
      labels.length,
    );
  }
  const [columns, depth] = [axes.at(-1), axes.length - 1];
  const isPlain = depth === 1 && index_kinds.every((it) => it === "int") && columns.length <= WIDEST_BOARD;
  if (isPlain && items.every((item) => kind === "bool" || written(item).length <= 3)) {
    return board(chunks(items.map(written), columns.length));
  }
  const rows = chunks(all, columns.length).map((row) => [
    ...row[0][0].slice(0, -1),
    ...row.map(([, item]) => item),
  ]);
  return table([...headings.slice(0, depth), ...columns], rows, depth);
}

export function valueView(name, value, layout) {
  const isShort =
    layout.axes?.length === 1 && Array.isArray(value) && !["string", "list", "record"].includes(layout.kind);
  if (!layout.index_kinds?.length || isShort) {
    const text =
      layout.kind === "set" && !layout.headings ? `{${value.map(written).join(", ")}}` : written(value);
    return html("p", { class: "value" }, html("b", {}, name), " = ", text);
  }
  return html("figure", {}, html("figcaption", {}, name), array(name, value, layout));
}
