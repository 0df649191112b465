"""`samplescope reproduce`."""

import time
from pathlib import Path

import click

from samplescope.cli.output import write
from samplescope.figures import FIGURES, QUICK_TRIALS
from samplescope.figures import reproduce as simulate


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(FIGURES)))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default="figures")
@click.option("--paper", is_flag=True, help="Use the paper's trial counts, not a quick few.")
@click.option("--trials", type=int, help="Use this many trials at each point.")
@click.option("--seed", type=int, default=0)
def reproduce(
    names: tuple[str, ...], out: Path, paper: bool, trials: int | None, seed: int
) -> None:
    """Write the named figures, or all, as PNG and SVG with their data as CSV."""
    from samplescope.images import to_image

    for name in names or FIGURES:
        figure, start = FIGURES[name], time.perf_counter()
        usual = figure.trials if paper else QUICK_TRIALS
        charts, rows = simulate(figure, usual if trials is None else trials, seed)
        for chart, suffix in zip(charts, ["", "_parameters"], strict=False):
            stem = f"figure_{name}{suffix}"
            write(out / f"{stem}.csv", chart.table.to_csv(index=False).encode())
            for kind in ("png", "svg"):
                write(out / f"{stem}.{kind}", to_image(chart, kind))
        write(out / f"figure_{name}_trials.csv", rows.to_csv(index=False).encode())
        click.echo(
            f"Figure {name}: {len(rows):,} trials in {time.perf_counter() - start:.0f} s, in {out}"
        )
