"""Each textbook design's answer, beside that of another tool."""

import re

import samplescope as ss
from benchmarks.report import table
from designs.cases import DESIGNS, REFERENCES, aim, published_n, right_n
from samplescope.planning.code import construct


def line(name: str) -> list[str]:
    design, case = DESIGNS[name], REFERENCES[name]
    call = " ".join(construct(design).split()).removeprefix("ss.designs.")
    call = call.replace("( ", "(").replace(", )", ")")
    call = re.sub(r"\.0\b", "", call)
    source = case["source"].replace("R 4.2.2 stats", "R")
    if "power_at" in case["target"]:
        n = published_n(name)
        ours, theirs = ss.power(design, n).power, case["answer"]["power"]
        return [f"`{call}`", f"Power at n = {n}", f"{ours:.4f}", f"{theirs:.4f}", source]
    plan, target = ss.plan(design, **aim(name)), case["target"]
    asked = f"{target['power']:.0%} power" if "power" in target else f"± {target['half_width']}"
    ours = f"{plan.n:,}" if plan.exact else "{:,}, simulated ({}–{})".format(plan.n, *plan.interval)
    theirs = f"{published_n(name):,}"
    if right_n(name) != published_n(name):
        how = "enumeration" if "exact_stable_n" in case["check"] else "simulation"
        theirs += f"; {right_n(name):,} by {how}"
    return [f"`{call}`", asked, ours, theirs, source]


def run() -> str:
    return table(["Design", "Asked", "Ours", "Theirs", "Their tool"], map(line, DESIGNS))
