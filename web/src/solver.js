// The page's side of `worker.js`.

const compiled = fetch("solver.wasm")
  .then((response) => response.arrayBuffer())
  .then(WebAssembly.compile);

/** A worker that takes one request at a time. */
export class Solver {
  worker = null;
  turn = Promise.resolve();
  settle = null;
  stops = 0;

  /** Resolves to whether the request ran to its end, and rejects if the solver crashes. */
  call(call, request, onText) {
    const stops = this.stops;
    const run = async () => {
      const module = await compiled;
      if (stops !== this.stops) return false;
      this.worker ??= new Worker("worker.js", { type: "module" });
      return new Promise((resolve, reject) => {
        this.settle = resolve;
        this.worker.onmessage = ({ data }) => (data.done ? resolve(true) : onText(data.text));
        this.worker.onerror = (event) => {
          event.preventDefault();
          reject(new Error(event.message));
          this.stop();
        };
        this.worker.postMessage({ module, call, request });
      });
    };
    const result = this.turn.then(run);
    this.turn = result.catch(() => {});
    return result;
  }

  /** The solver cannot be asked while it works, so its worker is replaced. */
  stop() {
    this.stops += 1;
    if (this.worker) this.worker.onmessage = null;
    this.worker?.terminate();
    this.worker = null;
    this.settle?.(false);
  }
}
