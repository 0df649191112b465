"""`samplescope serve`."""

from pathlib import Path

import click

from samplescope.cli import options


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
@click.option(
    "--lessons",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of your own lessons, listed before the built-in ones.",
)
@options.plugin
def serve(
    port: int,
    address: str,
    origins: tuple[str, ...],
    show: bool,
    lessons: Path | None,
    plugins: tuple[Path, ...],
) -> None:
    """Serve the dashboard."""
    from samplescope_dashboard.server import serve

    serve(address, port, show, lessons, plugins, origins)
