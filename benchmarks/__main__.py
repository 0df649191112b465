"""Run the named benchmarks, or all, and rewrite their sections of docs/performance.md."""

import importlib
import re
import sys

from benchmarks.report import ROOT, machine

NAMES = [
    "explorer",
    "classroom",
    "scalar_fit",
    "tobit_peers",
    "search",
    "power",
    "pilot_plans",
    "joint_fit",
    "trials",
    "against_release",
    "compiling",
    "large_table",
    "figures",
    "grid",
    "recovery",
    "trimming",
    "structure_peers",
]
PAGE = ROOT / "docs" / "performance.md"


def main(names: list[str]) -> None:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"No benchmark {', '.join(unknown)}. Choose from: {', '.join(NAMES)}.")
    for name in names or NAMES:
        body = importlib.import_module(f"benchmarks.{name}").run().strip()
        section = f"{body}\n\n`python -m benchmarks {name}` on {machine()}."
        print(section, end="\n\n", flush=True)
        start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
        before, _, after = re.split(f"({start}.*{end})", PAGE.read_text("utf-8"), flags=re.DOTALL)
        PAGE.write_text(f"{before}{start}\n{section}\n{end}{after}", "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
