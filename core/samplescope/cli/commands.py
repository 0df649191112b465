"""Each command and its options. What a command does is in the module that it imports."""

from pathlib import Path
from typing import Any

import click

from samplescope.cli import options
from samplescope.cli.options import rare
from samplescope.cli.studies import SkeletonCommand, StudyCommand, of_a_study
from samplescope.planning.defaults import DEFAULT_MAX_TRIALS, DEFAULT_PRECISION

own_lessons = click.option(
    "--lessons",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of your own lessons, listed before the built-in ones.",
)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=5006)
@click.option("--address", default="127.0.0.1", help="0.0.0.0 lets other machines in.")
@click.option(
    "--origin",
    "origins",
    multiple=True,
    metavar="NAME[:PORT]",
    help="Another name at which browsers reach the server, such as a proxy's. May be repeated.",
)
@click.option("--show", is_flag=True, help="Open the page in a browser.")
@own_lessons
@options.plugin
def serve(**given: Any) -> None:
    """Serve the dashboard."""
    from samplescope_dashboard.server import serve

    serve(**given)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--lesson",
    "keys",
    multiple=True,
    metavar="KEY",
    help="Publish this lesson, such as coin, and not all. May be repeated.",
)
@own_lessons
@options.plugin
def publish(**given: Any) -> None:
    """Write the lessons as a site that needs no server.

    Open FOLDER/index.html, or copy FOLDER to any web host. Lessons that are there already stay,
    and are computed again only if they have changed.
    """
    from samplescope_dashboard.publishing.course import publish

    publish(**given)


@click.command(cls=StudyCommand)
@of_a_study
@click.option("--n", metavar="VALUES", help="The sample sizes. [default: 100,1000,10000]")
@click.option("--trials", type=int, default=200, help="Data sets to draw at each point.")
@click.option("--metrics", help="Further scores. The first is the one summarised and plotted.")
@options.of_a_pilot
@options.of_files
@options.as_json
@options.of_a_run
def sweep(**given: Any) -> None:
    """Measure the error, or the power, at each n.

    A setting with several values, as in --k 5,10, is varied. FILE is a pilot table, or a TOML file
    of these same options.
    """
    from samplescope.cli.simulate import sweep

    sweep(given)


@click.command(cls=StudyCommand)
@of_a_study
@click.option(
    "--power", metavar="VALUES", help="The chance of detecting the effect. [default: 0.8]"
)
@click.option("--metric", help="The score that another target is about, such as tv.")
@click.option("--at-most", metavar="VALUES", help="The largest score that counts as a success.")
@click.option("--at-least", metavar="VALUES", help="The smallest score that counts as a success.")
@click.option(
    "--success-rate", metavar="VALUES", help="The share of trials that must succeed. [default: 0.9]"
)
@rare("--epsilon", metavar="VALUES", help="Short for --metric tv --at-most. [default: 0.05]")
@rare("--f1", metavar="VALUES", help="Short for --metric f1 --at-least.")
@rare("--exact", is_flag=True, help="Ask for a network's whole skeleton, with no mistake.")
@rare(
    "--precision",
    type=float,
    help="How closely to find n. At 0.04, trials are added until its 95% interval is n ± 4%. "
    f"[default: {DEFAULT_PRECISION}, and half that for a design]",
)
@rare("--max-n", type=int, help="The sample size at which to give up. [default: a million]")
@rare(
    "--max-trials",
    type=int,
    help="The number of trials at which a search stops, even if its interval is still too wide. "
    f"[default: {DEFAULT_MAX_TRIALS:,}, or more at a very high success rate]",
)
@options.of_a_pilot
@options.of_files
@rare("--against", help="The setting to plot and fit n against. [default: the first that varies]")
@rare("--heat-map", type=options.IMAGE, help="Draw n over the first two varied settings.")
@click.option(
    "--report", type=options.Output(".html", ".htm"), help="Write the plan up for a grant, as HTML."
)
@options.as_json
@options.of_a_run
def plan(**given: Any) -> None:
    """Find how many samples it takes.

    A setting with several values, as in --k 5,10, is varied. FILE is a pilot table, or a TOML file
    of these same options.
    """
    from samplescope.cli.simulate import plan

    plan(given)


@click.command(cls=StudyCommand)
@of_a_study
@click.option("--n", type=int, help="The sample size. [default: the table's own]")
@click.option("--power", type=float, default=0.8, help="The power for the smallest effect.")
@rare("--metric", help="The yes/no metric that says whether the test rejects.")
@rare("--trials", type=int, help="Data sets for each share. [default: 4,000]")
@options.of_a_pilot
@options.as_json
@options.of_a_run
def power(**given: Any) -> None:
    """Find a test's power at a given n, and the smallest effect that it can detect.

    FILE is a pilot table, or a TOML file of these same options.
    """
    from samplescope.cli.simulate import power

    power(given)


@click.command()
@click.argument("file")
@click.option(
    "--model",
    help="Such as linear, tobit, logistic, probit, poisson or negative_binomial. [default: the one "
    "that suits the response]",
)
@options.of_a_fit
@click.option("--robust", is_flag=True, help="Give sandwich standard errors.")
@options.as_json
def fit(**given: Any) -> None:
    """Fit a regression to a table."""
    from samplescope.cli.tables import fit

    fit(given)


@click.command()
@click.argument("file")
@click.option("--response", metavar="COLUMN", required=True, help="The column to predict.")
@click.option(
    "--models", default="linear,forest", help="Any of linear, neighbours, forest and boosting."
)
@click.option(
    "--scoring",
    help="One of scikit-learn's, such as roc_auc. [default: accuracy, or r2 for amounts]",
)
@click.option("--wanted", type=float, help="Say how many rows reach this score.")
@click.option("--forecast", type=int, help="Forecast the score for this many rows.")
@click.option("--half-width", type=float, help="Say what test set finds the score to ± this.")
@click.option("--covariates", help="The columns to predict from. [default: all but IDs]")
@click.option("--categorical", help="Columns whose numbers are labels, the response included.")
@click.option(
    "--groups",
    default="auto",
    help="The column whose equal values keep rows together, or none. auto is an ID that repeats.",
)
@click.option("--seed", type=int, default=0, help="Fixes the folds, so that a run repeats.")
@click.option("--workers", type=int, help="How many processes to run. [default: all cores]")
@options.of_reading
@options.of_results
@options.as_json
def learning_curve(**given: Any) -> None:
    """Find how many more labelled rows a machine-learning model needs."""
    from samplescope.cli.learning import learning_curve

    learning_curve(given)


@click.command()
@click.option(
    "--out",
    type=options.Output(".json"),
    help="Where to write the figures. [default: the file that the page reads]",
)
def measure_map(out: Path | None) -> None:
    """Measure the curves and the exponents on the page Map again. It takes some minutes."""
    from samplescope_dashboard.atlas.measuring import measure_all

    measure_all(out)


@click.command(cls=SkeletonCommand)
@click.argument("file")
@click.option("--columns", help="Which columns to use, with commas between. [default: all]")
@click.option(
    "--bootstrap", type=int, help="Say how often each edge is found in so many resamples."
)
@options.of_reading
@options.as_json
def skeleton(**given: Any) -> None:
    """Learn which columns of a categorical table depend directly on each other."""
    from samplescope.cli.tables import skeleton

    skeleton(given)


@click.command()
@click.argument("names", nargs=-1)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="figures",
    help="The folder to write to.",
)
@click.option("--replace", is_flag=True, help="Replace the results that are in it already.")
@click.option("--paper", is_flag=True, help="Use the full trial counts, not a quick few.")
@click.option("--trials", type=click.IntRange(1), help="Use this many trials at each point.")
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option("--networks", help="For the table. [default: those of its seven that are installed]")
@click.option("--methods", help="For the table and BIC. [default: the paper's]")
@click.option("--bic", metavar="FILE", multiple=True, help="Measure held-out BIC on this table.")
def reproduce(**given: Any) -> None:
    """Write the papers' figures and results table.

    NAMES are figures, such as 2a, or table. By default it is all of them.
    """
    from samplescope.cli.reproduce import reproduce

    reproduce(**given)
