// What one job has given so far, gathered from the lines of `cspc::request`.

/** An integer beyond 2^53 keeps its digits. */
function parse(line) {
  if (!/\d{16}/.test(line)) return JSON.parse(line);
  const isLarge = (value, source) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source);
  return JSON.parse(line, (_, value, context) =>
    isLarge(value, context?.source) ? BigInt(context.source) : value,
  );
}

export class Run {
  /** The lines from which it can be made again. */
  lines = [];
  solutions = [];
  /** The time, the objective and the bound of each improving solution. */
  progress = [];
  best = null;
  files = {};
  isStopped = false;

  constructor(command) {
    this.command = command;
  }

  add(text) {
    for (const source of text.split("\n").filter(Boolean)) {
      const line = parse(source);
      const solution = { ...line, source, layout: this.layout, timelines: this.timelines };
      this.lines.push(source);
      if (line.type === "solution") this.solutions.push(solution);
      else if (line.type === "improved") this.improve(solution);
      else if (line.type === "file") this.files[line.extension] = line.text;
      else if (line.type === "timelines") this.timelines = line.rows;
      else this[line.type] = line;
    }
  }

  improve(solution) {
    const { seconds, objective, log10_weight, bound } = solution;
    this.best = solution;
    this.progress.push({
      seconds,
      value: Number(objective?.[0] ?? log10_weight),
      bound: Number(bound ?? Number.NaN),
    });
  }

  get shown() {
    return this.solutions.length > 0 || !this.best ? this.solutions : [this.best];
  }

  /** What `cspc verify` and `--hint` read. A stopped run has only the solutions that came. */
  get json() {
    if (this.files.json) return this.files.json;
    const status = this.shown.length > 0 ? "satisfiable" : "unknown";
    const objects = this.shown.map(({ source }) => source.replace(/"type": "\w+", /, ""));
    return `{"solutions": [\n${objects.join(",\n")}\n], "status": "${status}", "complete": false}\n`;
  }
}
