"""Checks that `cspc fmt` keeps the comments and the graph of each model in some suites, and then rests.

Usage: format_suites.py CSPC SUITE.toml...
"""

import re
import subprocess
import sys
import tomllib
from pathlib import Path


def run(model: str, *words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.argv[1], *words], input=model, check=False, capture_output=True, text=True)


def graph(model: str) -> str:
    """Without the places and the spaces, which may change."""
    found = run(model, "graph", "-", "--format", "json").stdout
    return re.sub(r'"(line|column)": \d+|"diagnostics".*|\\[nt]|\s', "", found)


def fault(model: str, formatted: str) -> str | None:
    def kept(text: str) -> list[str]:
        return [re.sub(r"[\s;]", "", it) for it in re.findall("#.*", text)]

    if run(formatted, "fmt", "-").stdout != formatted:
        return "changes the second time"
    if [it for it in kept(model) if it not in re.sub(r"[\s;]", "", formatted)]:
        return "loses a comment"
    return "changes the graph" if graph(model) != graph(formatted) else None


def main() -> int:
    cases = [case for name in sys.argv[2:] for case in tomllib.loads(Path(name).read_text())["case"]]
    # A case with a time limit may be too large to list.
    models = {case["model"] for case in cases if "model" in case and "seconds" not in case}
    results = [(model, it.stdout) for model in models if (it := run(model, "fmt", "-")).returncode == 0]
    faults = [f"{found}:\n{model}" for model, formatted in results if (found := fault(model, formatted))]
    print(*faults, f"{len(results)} models formatted, {len(faults)} faults", sep="\n")
    return int(bool(faults) or not results)


if __name__ == "__main__":
    sys.exit(main())
