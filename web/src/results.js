// Draws a run.

import { gantt, progressPlot } from "./charts.js";
import { byId, download, html } from "./dom.js";
import { table, valueView, written } from "./values.js";

function solutionView({ values, output, layout, timelines, broken, objective, weight }) {
  const views = (named, layouts) =>
    Object.entries(named).map(([name, value]) => valueView(name, value, layouts[name]));
  const variables = () => views(values, layout.values);
  const folded = html("details", {}, html("summary", {}, "Variables"));
  folded.addEventListener("toggle", () => folded.append(...variables()), { once: true });
  const rule = ({ name, text, bindings, penalty }) => [name ?? text, written(bindings).slice(1, -1), penalty];
  const score = objective
    ? ["objective", objective.map(written).join(", ")]
    : weight && ["weight", `${weight}`];
  return [
    score && html("p", { class: "value" }, html("b", {}, score[0]), " = ", score[1]),
    gantt(timelines ?? []),
    output ? [views(output, layout.output), folded] : variables(),
    broken?.length > 0 && table(["Broken preference", "where", "penalty"], broken.map(rule)),
  ];
}

function pager(run) {
  const [solutions, body, place] = [run.shown, html("div", { id: "solution" }), html("span")];
  const turn = (by) => {
    run.page = ((run.page ?? 0) + by + solutions.length) % solutions.length;
    const whole = run.summary?.count > solutions.length ? "the first " : "";
    place.textContent = `Solution ${run.page + 1} of ${whole}${solutions.length}`;
    body.replaceChildren(html("div", {}, solutionView(solutions[run.page])));
  };
  turn(0);
  const button = (id, label, by) => html("button", { id, type: "button", onclick: () => turn(by) }, label);
  const controls = html("nav", {}, button("earlier", "‹ Previous", -1), button("later", "Next ›", 1), place);
  return [solutions.length > 1 && controls, body];
}

function comparison({ strategies }) {
  const most = Math.max(...strategies.map(({ operations }) => Number(operations)), 1);
  const row = ({ name, count, operations, first_solution_operations, seconds, end }) => {
    const bar = html("span", { class: "meter" });
    bar.style.width = `${(10 * Number(operations)) / most}em`;
    const time = `${(1000 * seconds).toFixed(1)} ms${end === "finished" ? "" : `, ${end.replace("-", " ")}`}`;
    return [name, count, operations, bar, first_solution_operations, time];
  };
  return table(["strategy", "solutions", "operations", "", "to the first", "time"], strategies.map(row));
}

function traceFrame(page) {
  const frame = html("iframe", {
    src: "frame.html",
    sandbox: "allow-scripts",
    title: "The search, step by step",
  });
  frame.addEventListener("load", () => frame.contentWindow.postMessage(page, "*"), { once: true });
  const widen = () => document.body.classList.toggle("wide");
  return [
    html(
      "nav",
      {},
      html("button", { type: "button", class: "widen", onclick: widen }, "Hide or show the model"),
    ),
    frame,
  ];
}

function downloads(run, name) {
  const contents = { ...run.files, json: run.shown.length > 0 ? run.json : undefined };
  const offered = Object.entries(contents).filter(([, content]) => content);
  const button = ([extension, content]) => {
    const onclick = () => download(`${name.replace(/\.\w+$/, "")}.${extension}`, content);
    return html(
      "button",
      { id: `download-${extension}`, type: "button", onclick },
      `Download ${extension.toUpperCase()}`,
    );
  };
  return html("nav", {}, offered.map(button));
}

function verdict({ command, error, report, isStopped, shown, best }, isRunning) {
  if (isRunning)
    return best
      ? `Searching… the best so far is ${written(best.objective?.[0] ?? best.weight)}.`
      : "Working…";
  if (error) return error.json ? "There is a mistake." : "The solver has failed.";
  if (isStopped)
    return shown.length > 0
      ? `Stopped. ${best ? "This is the best so far, and is not proved optimal." : "There may be more solutions."}`
      : "Stopped before any answer.";
  return ["solve", "count", "trace"].includes(command) ? report.text : "Done.";
}

export function showRun(run, name, isRunning) {
  const { command, error, report, files } = run;
  const text = (content, style) => content && html("pre", { class: style }, content);
  const parts = [text(error?.text, "error"), text(report?.warnings, "warning")];
  if (files.html) parts.push(traceFrame(files.html));
  else if (command === "compare" && report) parts.push(comparison(report.json));
  else if (report?.json) parts.push(text(report.text, "report"));
  else if (command === "solve") parts.push(run.shown.length > 0 && pager(run), progressPlot(run));
  byId("status").textContent = verdict(run, isRunning);
  byId("status").dataset.state = isRunning ? "running" : error ? "error" : "done";
  byId("results").replaceChildren(...html("div", {}, parts, !isRunning && downloads(run, name)).children);
  if (!files.html) document.body.classList.remove("wide");
}
