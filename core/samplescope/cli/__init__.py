"""The `samplescope` command."""

import io
import sys
import warnings
from typing import Any

import click

from samplescope.cli.fit import fit
from samplescope.cli.options import as_flag
from samplescope.cli.plan import plan
from samplescope.cli.power import power
from samplescope.cli.reproduce import reproduce
from samplescope.cli.serve import serve
from samplescope.cli.skeleton import skeleton
from samplescope.cli.sweep import sweep
from samplescope.errors import SampleScopeError
from samplescope.settings.vocabulary import speaking


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with speaking(as_flag):
                return super().invoke(ctx)
        except SampleScopeError as error:
            raise click.ClickException(str(error)) from None


@click.group(
    cls=_Commands,
    commands=[serve, sweep, plan, power, fit, skeleton, reproduce],
    context_settings={"show_default": True},
)
@click.version_option(package_name="samplescope")
def main() -> None:
    """How many samples does it take?"""
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    # A console that cannot show σ or a column's name should not end the run.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
