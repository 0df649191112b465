"""`samplescope fit`."""

from collections.abc import Mapping
from typing import Any

import click

from samplescope.cli import options
from samplescope.families.regression.models import MODELS
from samplescope.families.regression.pilot import fitting
from samplescope.families.regression.pilot.censoring import AUTO, limit_from_text
from samplescope.families.regression.pilot.result import Fit

fit_options = options.together(
    click.option("--response", help="One column, or several with commas between."),
    click.option(
        "--formula",
        help="The response and the covariates in R's notation, with any squares, logs, "
        "interactions and factors: 'y ~ x + I(x^2) + log(z) + x:group'.",
    ),
    click.option("--covariates", help="Columns with commas between. [default: all but IDs]"),
    click.option(
        "--cluster",
        default=AUTO,
        help="The column whose equal values mark rows that belong together, or none. auto is one "
        "that is named as an ID and repeats.",
    ),
    click.option(
        "--lower",
        default=AUTO,
        help="The value that means 'this or less', a column of such limits, or none. auto is where "
        "the rows pile up. With several responses, one for all or one for each.",
    ),
    click.option("--upper", default=AUTO, help="The same for 'this or more', with one response."),
    click.option(
        "--censored",
        help="A column that flags the rows whose value is only a limit: 1 or < for 'this or less', "
        "> for 'this or more'.",
    ),
    click.option("--intercept/--no-intercept", default=True, help="Whether to fit a constant."),
    click.option("--categorical", help="Columns of numbers to turn into dummies."),
    options.table_options,
)


def fit_file(file: str, given: Mapping[str, Any], robust: bool = False) -> Fit:
    """Fit a file as the options describe."""
    if not (given["response"] or given["formula"]):
        raise click.UsageError("Name the response with --response, or give a --formula.")
    lower = [limit_from_text(text) for text in given["lower"].split(",")]
    return fitting.fit(
        file,
        options.names_in(given["response"]) or [],
        options.names_in(given["covariates"]),
        lower if len(lower) > 1 else lower[0],
        limit_from_text(given["upper"]),
        model=given["model"],
        cluster=given["cluster"],
        formula=given["formula"],
        censored=options.names_in(given["censored"]),
        intercept=given["intercept"],
        robust=robust,
        categorical=options.names_in(given["categorical"]) or [],
        **options.reading(given),
    )


@click.command()
@click.argument("file")
@click.option(
    "--model",
    help="; ".join(f"{key} for {model.suits}" for key, model in MODELS.items())
    + ". [default: the one that suits the response]",
)
@fit_options
@click.option("--robust", is_flag=True, help="Give sandwich standard errors.")
@options.as_json
def fit(file: str, robust: bool, as_json: bool, **given: Any) -> None:
    """Fit a regression to a table."""
    result = fit_file(file, given, robust)
    if as_json:
        options.echo_json(result.to_dict())
    else:
        click.echo(result.summary())
