"""`samplescope sweep`."""

from pathlib import Path
from typing import Any

import click

from samplescope.cli import grid, options, output, studies
from samplescope.results import sweeping
from samplescope.results.sweep_chart import sweep_chart


@click.command(cls=studies.StudyCommand)
@grid.file_argument
@click.option("--n", metavar="VALUES", default="100,1000,10000", help="The sample sizes.")
@click.option("--trials", type=int, default=200, help="Data sets to draw at each point.")
@click.option("--metrics", help="Further scores. The first is the one summarised and plotted.")
@output.file_options
@options.as_json
@grid.grid_options
def sweep(file: Path | None, n: str, trials: int, metrics: str | None, **given: Any) -> None:
    """Measure the error at each n, and at every combination of other settings.

    A setting with several values, as in --k 5,10, is varied. FILE is a TOML file of these same
    options.
    """
    if file is not None:
        raise click.UsageError(
            f"{file} is not a .toml file of options. To save or resume a sweep, use --out."
        )
    study, vary = studies.study_and_grid(given)
    extra = options.names_in(metrics) or []
    with grid.running(given) as shared:
        result = sweeping.sweep(
            study, grid.numbers(n), trials=trials, metrics=extra, **shared, **vary
        )
    metric = extra[0] if extra else study.default_metrics[0]
    summary = result.summary(metric)
    if given["as_json"]:
        options.echo_json({"metric": metric, "summary": output.json_ready(summary)})
    else:
        click.echo(f"{study.metrics[metric].label} of {study!r}, seed {result.seed}")
        click.echo(output.readable(summary))
    output.write_tables(given, summary, result.rows)
    if given["plot"]:
        output.write_chart(given["plot"], sweep_chart(result, metric), "--plot")
