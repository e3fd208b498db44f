// A schedule as a Gantt chart, and the objective and its bound against time.

import { html, svg } from "./dom.js";
import { written } from "./values.js";

const WIDTH = 640;
const LANE = 26;
const MOST_TIMELINES = 40;

/** Round numbers between two others. */
function ticks(low, high, { whole = false } = {}) {
  const rough = (high - low) / 6 || 1;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(whole ? 1 : 0, [1, 2, 5, 10].find((it) => it * unit >= rough) * unit);
  const first = Math.ceil(low / step);
  return Array.from(
    { length: Math.floor(high / step) - first + 1 },
    (_, at) => +((first + at) * step).toPrecision(12),
  );
}

const scale = (low, high, from, to) => (value) => from + ((value - low) / (high - low || 1)) * (to - from);

function chart(caption, height, ...shapes) {
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": caption },
    shapes,
  );
  return html("figure", { class: "chart" }, html("figcaption", {}, caption), drawing);
}

/** Tasks that overlap go in lanes of their own. */
function inLanes(tasks) {
  const ends = [];
  const placed = tasks
    .toSorted((a, b) => a.start - b.start)
    .map((task) => {
      const free = ends.findIndex((end) => end <= task.start);
      const lane = free < 0 ? ends.length : free;
      ends[lane] = task.start + task.length;
      return { ...task, lane };
    });
  return { placed, lanes: Math.max(1, ends.length) };
}

export function gantt(timelines) {
  const plain = ({ start, length, ...rest }) => ({ ...rest, start: Number(start), length: Number(length) });
  const rows = timelines
    .slice(0, MOST_TIMELINES)
    .map(({ name, tasks }) => ({ name, ...inLanes(tasks.map(plain)) }));
  const all = rows.flatMap(({ placed }) => placed);
  if (all.length === 0) return null;
  const first = all.reduce((a, b) => (b.start < a.start ? b : a));
  const high = all.reduce((most, { start, length }) => Math.max(most, start + length), -Infinity);
  const margin = Math.min(160, 12 + 7 * Math.max(...rows.map(({ name }) => name.length)));
  const x = scale(first.start, high, margin, WIDTH - 16);
  // The tasks of one job share their first index, and so their colour.
  const indexes = (name) => name?.match(/\[(.*)\]/)?.[1] ?? name ?? "";
  const jobs = [...new Set(all.map(({ name }) => indexes(name).split(",")[0]))];
  let top = 4;
  const bar = ({ name, start, length, lane, begins }) => {
    const [width, label] = [x(start + length) - x(start), indexes(name)];
    const group = svg(
      "g",
      { class: "task", transform: `translate(${x(start)} ${top + lane * LANE})` },
      svg("title", {}, `${name ?? "fixed"}: from ${written(begins)}, for ${length}`),
      svg("rect", { width: Math.max(width - 1, 0.5), height: LANE - 4, rx: 3 }),
      width > 6.5 * label.length && svg("text", { x: width / 2, y: LANE / 2 + 2 }, label),
    );
    group.style.setProperty("--hue", 215 + 137.5 * jobs.indexOf(label.split(",")[0]));
    return group;
  };
  const shapes = rows.map(({ name, placed, lanes }) => {
    const drawn = [
      svg("text", { class: "end", x: margin - 8, y: top + LANE / 2 + 2 }, name),
      placed.map(bar),
    ];
    top += lanes * LANE + 4;
    return drawn;
  });
  const isDated = typeof first.begins === "string";
  const origin = isDated ? first.start : 0;
  const axis = ticks(first.start - origin, high - origin, { whole: true }).map((value) => [
    svg("line", { x1: x(value + origin), x2: x(value + origin), y1: 0, y2: top }),
    svg("text", { x: x(value + origin), y: top + 14 }, `${isDated ? "+" : ""}${value}`),
  ]);
  const cut = timelines.length > rows.length ? `, for ${rows.length} of ${timelines.length} resources` : "";
  return chart(`Schedule${isDated ? ` from ${first.begins}` : ""}${cut}`, top + 20, axis, shapes);
}

export function progressPlot({ progress, summary }) {
  const last = progress.at(-1);
  if (progress.length < 2 || Number.isNaN(last.value)) return null;
  const bound = summary?.status === "optimal" ? last.value : Number(summary?.bound ?? last.bound);
  const points = [...progress, { seconds: summary?.stats.seconds ?? last.seconds, value: last.value, bound }];
  // The first plans and bounds are often so poor that they would flatten the rest.
  const later = points.slice(Math.floor(points.length / 3)).flatMap((it) => [it.value, it.bound]);
  const known = later.filter(Number.isFinite).toSorted((a, b) => a - b);
  const room = (known.at(-1) - known[0]) * 0.08 || 1;
  const [low, high, end] = [
    known[0] - room,
    known.at(-1) + room,
    Math.max(points.at(-1).seconds, last.seconds),
  ];
  const [x, y] = [scale(0, end, 64, WIDTH - 84), scale(low, high, 160, 8)];
  const curve = (key, label, lift) => {
    const own = points.filter((point) => Number.isFinite(point[key]));
    const height = (point) => y(Math.min(Math.max(point[key], low), high));
    const steps = own.map((point, at) =>
      at ? `H${x(point.seconds)}V${height(point)}` : `M${x(point.seconds)} ${height(point)}`,
    );
    const name =
      own.length > 0 &&
      svg("text", { class: `start ${key}`, x: WIDTH - 78, y: height(own.at(-1)) + lift }, label);
    return [svg("path", { class: key, d: steps.join("") }), name];
  };
  const lift = progress[0].value > last.value ? -2 : 11;
  return chart(
    "Objective and bound against time",
    184,
    ticks(low, high).map((value) => [
      svg("line", { x1: 64, x2: WIDTH - 84, y1: y(value), y2: y(value) }),
      svg("text", { class: "end", x: 58, y: y(value) + 4 }, `${value}`),
    ]),
    ticks(0, end).map((seconds) => svg("text", { x: x(seconds), y: 178 }, `${seconds} s`)),
    curve("bound", "bound", 9 - lift),
    curve("value", "objective", lift),
  );
}
