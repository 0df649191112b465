"""The exponent of n in the size of the model, over the grid of examples/grid.toml."""

import time
import tomllib

import samplescope as ss
from benchmarks.report import ROOT, duration, table
from samplescope.engine.summary import Z95


def run() -> str:
    asked = tomllib.loads((ROOT / "examples" / "grid.toml").read_text("utf-8"))
    del asked["against"]
    start = time.perf_counter()
    grid = ss.plan(ss.GenerativeStudy(kappa=asked.pop("kappa")), **asked)
    elapsed = time.perf_counter() - start
    laws = [grid.exponents(size).to_dict("records") for size in ("parameter_count", "rate_size")]
    rows = [
        [
            pair[0]["covariance"],
            *(f"{f['exponent']:.2f} ± {Z95 * f['exponent_se']:.2f}" for f in pair),
        ]
        for pair in zip(*laws, strict=True)
    ]
    summary = f"{len(grid.plans)} plans from {len(grid.rows):,} trials took {duration(elapsed)}."
    return f"{table(['Σ', 'Exponent in p', 'Exponent in kd + d²'], rows)}\n\n{summary}"
