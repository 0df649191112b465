"""The results table and held-out BIC, as `samplescope reproduce` computes them."""

import pandas as pd

from benchmarks.report import table
from samplescope.families.networks import paper_table as experiment

TRIALS = 5


def cell(row: pd.Series, name: str, digits: int = 2) -> str:
    return f"{row[name]:.{digits}f} ± {row[f'{name}_se']:.{digits}f}"


def run() -> str:
    from support import DATA

    methods = experiment.METHODS
    summary = experiment.recovery_summary(
        experiment.recovery_rows(experiment.NETWORKS, methods, TRIALS, 0)
    )
    lines = []
    for (noise, network), group in summary.groupby(["noise", "network"], sort=False):
        by_method = group.set_index("estimator")
        cells = [cell(by_method.loc[method], "f1") for method in methods]
        oracle = cell(by_method.loc["lasso"], "f1_oracle")
        lines.append([noise, network, *cells, oracle, f"{group['floor'].iloc[0]:.2f}"])
    lines.sort(key=lambda line: experiment.NOISES.index(line[0]))
    parts = [table(["Corruption", "Network", *methods, "lasso, oracle", "Floor"], lines)]

    capped = summary.loc[summary["estimator"].isin(methods[:2]), "capped"].mean()
    parts.append(f"Share of robust fits that stopped at the cap: {capped:.0%}.")

    if (votes := DATA / "categorical" / "house-votes-84.tsv.gz").exists():
        bic = experiment.held_out_bic(votes, methods, TRIALS, 0).groupby("noise", sort=False)
        rows = [
            [noise, *(cell(row, "bic", 0) for _, row in group.iterrows())] for noise, group in bic
        ]
        parts.append(table(["Held-out BIC, voting records", *methods], rows))
    return "\n\n".join(parts)
