"""The `samplescope` command. The library is loaded only once a command runs, so help is quick."""

import io
import sys
import warnings
from typing import Any

import click

from samplescope.cli import commands
from samplescope.cli.options import as_flag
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
        except KeyboardInterrupt as stop:
            click.echo("\n".join(["", *getattr(stop, "__notes__", ["Stopped."])]), err=True)
            raise click.exceptions.Exit(130) from None


@click.group(
    cls=_Commands,
    commands=[
        *(commands.serve, commands.publish, commands.sweep, commands.plan, commands.power),
        *(commands.fit, commands.learning_curve, commands.skeleton),
        *(commands.reproduce, commands.measure_map),
    ],
    context_settings={"show_default": True, "max_content_width": 100},
)
@click.version_option(package_name="samplescope")
def main() -> None:
    """How many samples does it take?"""
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    # A console that cannot show σ or a column's name should not end the run.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
