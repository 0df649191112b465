"""`samplescope plan`."""

from typing import Any

import click

from samplescope.cli import options
from samplescope.cli.fit import fit_file, fit_options
from samplescope.experiments import planner
from samplescope.experiments.study import Study
from samplescope.pilot.skeleton import learn_skeleton
from samplescope.pilot.study import ASSUMPTION


@click.command()
@click.argument("file")
@fit_options
@click.option("--method", help="Plan for a categorical FILE's skeleton, learned by this method.")
@click.option("--epsilon", type=float, help="The largest acceptable TV. [default: 0.05]")
@click.option("--f1", type=float, help="For a network, the least acceptable F1.")
@click.option("--exact", is_flag=True, help="For a network, ask for the whole skeleton.")
@click.option("--success-rate", type=float, default=0.9)
@click.option("--precision", type=float, default=planner.DEFAULT_PRECISION)
@click.option("--max-n", type=int, help="Where to give up. [default: a million]")
@click.option("--seed", type=int, default=0)
@options.as_json
def plan(file: str, as_json: bool, **given: Any) -> None:
    """Find how many samples it takes."""
    study, have, notes = _pilot_study(file, given)
    names = ["epsilon", "success_rate", "f1", "exact", "precision", "max_n", "seed"]
    answer = planner.plan(study, **{name: given[name] for name in names})
    if as_json:
        options.echo_json(answer.to_dict() | {"n_have": have, "notes": notes})
    else:
        click.echo("\n".join([f"You have {have:,} rows. {answer}", *notes]))


def _pilot_study(file: str, given: dict[str, Any]) -> tuple[Study, int, list[str]]:
    if given["method"]:
        found = learn_skeleton(
            file, given["method"], decimal=given["decimal"], sheet=given["sheet"]
        )
        return found.study(), found.n_used, [ASSUMPTION, *found.notes]
    fit = fit_file(file, given)
    return fit.study(), fit.n_used, [ASSUMPTION, *fit.notes]
