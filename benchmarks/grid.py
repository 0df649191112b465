"""The exponent of n in the size of the model, over the grid of examples/grid.toml."""

import tomllib

import samplescope as ss
from benchmarks.report import ROOT, table
from samplescope.engine.summary import Z95


def run() -> str:
    asked = tomllib.loads((ROOT / "examples" / "grid.toml").read_text("utf-8"))
    del asked["against"]
    grid = ss.plan(ss.GenerativeStudy(kappa=asked.pop("kappa")), **asked)
    laws = [grid.exponents(size).to_dict("records") for size in ("parameter_count", "rate_size")]
    rows = [
        [
            pair[0]["covariance"],
            *(f"{f['exponent']:.2f} ± {Z95 * f['exponent_se']:.2f}" for f in pair),
        ]
        for pair in zip(*laws, strict=True)
    ]
    return table(["Σ", "Exponent in p", "Exponent in kd + d²"], rows)
