"""The `samplescope` command."""

import io
import sys
from typing import Any

import click

from samplescope.cli.fit import fit
from samplescope.cli.plan import plan
from samplescope.cli.reproduce import reproduce
from samplescope.cli.serve import serve
from samplescope.cli.skeleton import skeleton
from samplescope.errors import SampleScopeError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SampleScopeError as error:
            raise click.ClickException(str(error)) from None


@click.group(
    cls=_Commands,
    commands=[serve, plan, fit, skeleton, reproduce],
    context_settings={"show_default": True},
)
@click.version_option(package_name="samplescope")
def main() -> None:
    """How many samples does it take?"""
    # A console that cannot show σ or a column's name should not end the run.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
