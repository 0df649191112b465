"""Run the named benchmarks, or all, and rewrite their tables in the docs."""

import importlib
import re
import sys

from benchmarks.report import ROOT

SECTIONS = {
    name: page
    for page in sorted((ROOT / "docs").glob("*.md"))
    for name in re.findall(r"<!-- benchmark: (\w+) -->", page.read_text("utf-8"))
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(SECTIONS):
        sys.exit(f"No benchmark {', '.join(unknown)}. Choose from: {', '.join(SECTIONS)}.")
    for name in names or SECTIONS:
        section = importlib.import_module(f"benchmarks.{name}").run().strip()
        print(section, end="\n\n", flush=True)
        start, end, page = f"<!-- benchmark: {name} -->", f"<!-- /{name} -->", SECTIONS[name]
        before, _, after = re.split(f"({start}.*{end})", page.read_text("utf-8"), flags=re.DOTALL)
        page.write_text(f"{before}{start}\n{section}\n{end}{after}", "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
