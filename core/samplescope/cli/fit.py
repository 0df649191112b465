"""`samplescope fit`."""

from collections.abc import Mapping
from typing import Any

import click

from samplescope.cli import options
from samplescope.experiments.validation import limit_from_text
from samplescope.pilot import tobit
from samplescope.pilot.result import Fit

fit_options = options.together(
    click.option("--response", help="One column, or several with commas between."),
    click.option("--covariates", help="Columns with commas between. [default: all others]"),
    click.option("--lower", default="0", help="The lower limit: one, one each, or none."),
    click.option("--upper", default="none", help="The upper limit, for one response."),
    click.option("--intercept/--no-intercept", default=True, help="Whether to fit a constant."),
    click.option("--categorical", help="Columns of numbers to turn into dummies."),
    options.table_options,
)


def fit_file(file: str, given: Mapping[str, Any], robust: bool = False) -> Fit:
    """Fit a file as the options describe."""
    if not given["response"]:
        raise click.UsageError("Name the response with --response.")
    lower = [limit_from_text("lower", text) for text in given["lower"].split(",")]
    return tobit.fit(
        file,
        options.names_in(given["response"]) or [],
        options.names_in(given["covariates"]),
        lower if len(lower) > 1 else lower[0],
        limit_from_text("upper", given["upper"]),
        intercept=given["intercept"],
        robust=robust,
        categorical=options.names_in(given["categorical"]) or [],
        decimal=given["decimal"],
        sheet=given["sheet"],
    )


@click.command()
@click.argument("file")
@fit_options
@click.option("--robust", is_flag=True, help="Give sandwich standard errors.")
@options.as_json
def fit(file: str, robust: bool, as_json: bool, **given: Any) -> None:
    """Fit a response that piles up at a limit (Tobit)."""
    result = fit_file(file, given, robust)
    if as_json:
        options.echo_json(result.to_dict())
    else:
        click.echo(result.summary())
