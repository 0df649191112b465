"""`samplescope skeleton`."""

from typing import Any

import click

from samplescope.cli import options
from samplescope.families.networks.skeleton import SkeletonSettings, learn_skeleton


@click.command(
    params=[options.setting_option(*each) for each in SkeletonSettings.declared().items()]
)
@click.argument("file")
@click.option("--columns", help="Which columns to use, with commas between. [default: all]")
@click.option(
    "--bootstrap", type=int, help="Say how often each edge is found in this many resamples."
)
@options.table_options
@options.as_json
def skeleton(
    file: str,
    columns: str | None,
    bootstrap: int | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Learn which columns of a categorical table depend directly on each other."""
    chosen = options.parsed(SkeletonSettings, settings)
    found = learn_skeleton(
        file, columns=options.names_in(columns), **options.reading(settings), **chosen
    )
    frequencies = None if bootstrap is None else found.edge_frequencies(bootstrap)
    if as_json:
        content = found.to_dict()
        if frequencies is not None:
            content |= {"edge_frequencies": frequencies.to_dict("records"), "resamples": bootstrap}
        options.echo_json(content)
        return
    click.echo(found)
    if frequencies is not None:
        click.echo(f"\n{frequencies.to_string(index=False)}")
