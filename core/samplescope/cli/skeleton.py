"""`samplescope skeleton`."""

from typing import Any

import click

from samplescope.cli import options
from samplescope.pilot.skeleton import SkeletonSettings, learn_skeleton


@click.command()
@click.argument("file")
@click.option("--columns", help="Which columns to use, with commas between. [default: all]")
@options.setting_options(SkeletonSettings)
@click.option(
    "--bootstrap", type=int, help="Say how often each edge is found in this many resamples."
)
@options.table_options
@options.as_json
def skeleton(
    file: str,
    columns: str | None,
    bootstrap: int | None,
    decimal: str | None,
    sheet: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Learn which columns of a categorical table depend directly on each other."""
    chosen = options.parsed(SkeletonSettings, settings)
    found = learn_skeleton(
        file, columns=options.names_in(columns), decimal=decimal, sheet=sheet, **chosen
    )
    frequencies = None if bootstrap is None else found.edge_frequencies(bootstrap)
    if as_json:
        extra = {} if frequencies is None else {"edge_frequencies": frequencies.to_dict("records")}
        options.echo_json(found.to_dict() | extra)
        return
    click.echo(found)
    if frequencies is not None:
        click.echo(f"\n{frequencies.to_string(index=False)}")
