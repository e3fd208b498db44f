import { byId, element, reveal } from "./search.js";

/** The model's text, with the lines at work marked. */
export class Source {
  pane = byId("source");
  lines = new Map();
  working = [];

  constructor(lines) {
    for (const [number, text] of lines) {
      const line = this.pane.appendChild(element("div", "line", text));
      line.dataset.number = number;
      this.lines.set(number, line);
    }
    document.querySelector("main").classList.toggle("sourceless", lines.length === 0);
  }

  show(step) {
    for (const line of this.working) line.classList.remove("working");
    this.working = (step.lines ?? []).map((number) => this.lines.get(number));
    for (const line of this.working) line.classList.add("working");
    const [first] = this.working;
    if (first)
      reveal(this.pane, { top: first.offsetTop - 40, bottom: first.offsetTop + first.offsetHeight + 40 });
  }
}
