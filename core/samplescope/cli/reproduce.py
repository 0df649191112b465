"""What `samplescope reproduce` does."""

import time
from pathlib import Path

import click
import pandas as pd

from samplescope.charts.images import to_image
from samplescope.cli.options import names_in
from samplescope.cli.output import claim, reads, write
from samplescope.errors import FileError, SettingError
from samplescope.families.generative.charts import paper_figures as figures
from samplescope.families.networks import paper_table
from samplescope.families.networks.catalogue import FROM_EXTRA, named_network
from samplescope.planning.report import csv_text

TABLE = "table"


def reproduce(
    names: tuple[str, ...],
    out: Path,
    replace: bool,
    paper: bool,
    trials: int | None,
    seed: int,
    networks: str | None,
    methods: str | None,
    bic: tuple[str, ...],
) -> None:
    """Write the papers' figures and results table: those named, or all."""
    for name in set(names) - {*figures.FIGURES, TABLE}:
        choices = ", ".join([*figures.FIGURES, TABLE])
        raise SettingError(f"There is no figure {name!r}. Choose from {choices}.")
    learners = names_in(methods) or list(paper_table.METHODS)
    repeats = trials or (paper_table.FULL_TRIALS if paper else paper_table.QUICK_TRIALS)
    for file in bic:
        reads(file, "a table to read")
    for file in bic:
        claim(*_bic_output(file, out))
    wanted = names or ([] if bic else [*figures.FIGURES, TABLE])
    files = [
        *(file for name in wanted for file in _files(name, out)),
        *(_bic_output(f, out)[0] for f in bic),
    ]
    if not replace and (there := [file for file in files if file.exists()]):
        raise FileError(
            f"{there[0]} is there already, and may have taken long to make. Choose another folder "
            "with --out, or add --replace."
        )
    for name in wanted:
        start = time.perf_counter()
        if name == TABLE:
            chosen = names_in(networks) or _installed_networks()
            rows = paper_table.recovery_rows(chosen, learners, repeats, seed)
            _write_table(out / "table_trials.csv", rows, "the results table")
            _report(paper_table.recovery_summary(rows), out / "table.csv", "the results table")
        else:
            usual = figures.FIGURES[name].trials if paper else figures.QUICK_TRIALS
            rows = _figure(name, trials or usual, seed, out)
        click.echo(f"{name}: {len(rows):,} fits in {time.perf_counter() - start:.0f} s, in {out}")
    for file in bic:
        click.echo(f"Held-out BIC on {file}")
        scores = paper_table.held_out_bic(file, learners, repeats, seed)
        _report(scores, *_bic_output(file, out))


def _files(name: str, out: Path) -> list[Path]:
    """Return every file that a figure or the table may write."""
    stem = name if name == TABLE else f"figure_{name}"
    endings = [".csv", "_trials.csv"]
    if name != TABLE:
        endings += [".png", ".svg", *(f"_parameters.{kind}" for kind in ("csv", "png", "svg"))]
    return [out / f"{stem}{ending}" for ending in endings]


def _bic_output(file: str, out: Path) -> tuple[Path, str]:
    return out / f"bic_{Path(file).name.partition('.')[0]}.csv", f"the result for {file}"


def _figure(name: str, trials: int, seed: int, out: Path) -> pd.DataFrame:
    charts, rows = figures.reproduce(figures.FIGURES[name], trials, seed)
    for chart, suffix in zip(charts, ["", "_parameters"], strict=False):
        stem = f"figure_{name}{suffix}"
        _write_table(out / f"{stem}.csv", chart.table, f"figure {name}")
        for kind in ("png", "svg"):
            write(out / f"{stem}.{kind}", to_image(chart, kind), f"figure {name}")
    _write_table(out / f"figure_{name}_trials.csv", rows, f"figure {name}")
    return rows


def _write_table(path: Path, table: pd.DataFrame, what: str) -> None:
    write(path, csv_text(table).encode(), what)


def _report(table: pd.DataFrame, path: Path, what: str) -> None:
    _write_table(path, table, what)
    click.echo(table.to_string(index=False, float_format="{:.2f}".format, na_rep="–"))


def _installed_networks() -> list[str]:
    try:
        named_network("alarm")
    except SettingError as error:
        click.echo(f"Leaving out the larger networks. {error}", err=True)
        return [name for name in paper_table.NETWORKS if name not in FROM_EXTRA]
    return list(paper_table.NETWORKS)
