// Runs the solver. A message names one of its functions and holds a request; the replies are its lines, then `done`.

/** A page cannot show more, and should not be flooded. The summary still counts them all. */
const MOST_SOLUTIONS = 1000;

let solver;
let solutions = 0;

function emit(start, length) {
  const text = new TextDecoder().decode(new Uint8Array(solver.memory.buffer, start >>> 0, length));
  const isSolution = text.includes('{"type": "solution"');
  if (isSolution) solutions += 1;
  if (!isSolution || solutions <= MOST_SOLUTIONS) postMessage({ text });
}

/** Libraries of the solver import more, for clocks and random numbers that it never asks them for. */
function imports(module) {
  const given = { host: { emit, milliseconds: () => performance.now() } };
  for (const { module: group, name } of WebAssembly.Module.imports(module)) {
    given[group] ??= {};
    given[group][name] ??= () => {
      throw new Error(`the solver called ${name}, which the page does not provide`);
    };
  }
  return given;
}

addEventListener("message", ({ data: { module, call, request } }) => {
  solver ??= new WebAssembly.Instance(module, imports(module)).exports;
  solutions = 0;
  const bytes = new TextEncoder().encode(JSON.stringify(request));
  const start = solver.reserve(bytes.length) >>> 0;
  new Uint8Array(solver.memory.buffer, start, bytes.length).set(bytes);
  solver[call]();
  postMessage({ done: true });
});
