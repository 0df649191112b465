"""`samplescope power`."""

from pathlib import Path
from typing import Any

import click

from samplescope.cli import grid, options, pilot, studies
from samplescope.families.regression import power as of_a_test
from samplescope.families.regression.smallest_effect import smallest_effect
from samplescope.families.regression.study import RegressionStudy


@click.command(cls=studies.StudyCommand, only=RegressionStudy)
@grid.file_argument
@click.option("--n", type=int, help="The sample size. [default: the table's own]")
@click.option(
    "--power", type=float, default=0.8, help="The power for the smallest detectable effect."
)
@click.option("--trials", type=int, help="Data sets for each share. [default: 4,000]")
@options.as_json
@pilot.regression_options
@grid.grid_options
def power(file: Path | None, n: int | None, power: float, trials: int | None, **given: Any) -> None:
    """Find a test's power at a given n, and the smallest effect that it can detect.

    FILE is a pilot table, or a TOML file of these same options. With no table, state the --model
    and the --effect.
    """
    fitted, facts = pilot.pilot_study(file, given)
    study, vary = studies.study_and_grid(given, fitted)
    for name in vary:
        raise click.UsageError(f"Give {name} one value. For a grid of powers, use sweep.")
    if n is None and (n := facts.get("n_have")) is None:
        raise click.UsageError("Give the sample size with --n.")
    with grid.running(given) as shared:
        where = {"seed": shared["seed"], "executor": shared["executor"]}
        found = of_a_test.power(study, n, trials=trials, **where)
        least = smallest_effect(study, n, power, **where)
    content = found.to_dict() | {"smallest_effect": least.to_dict()}
    pilot.echo(content, f"{found}\n{least}", facts, given["as_json"])
