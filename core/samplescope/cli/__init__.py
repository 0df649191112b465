"""The `samplescope` command."""

from typing import Any

import click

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
    cls=_Commands, commands=[serve, skeleton, reproduce], context_settings={"show_default": True}
)
@click.version_option(package_name="samplescope")
def main() -> None:
    """How many samples does it take?"""
