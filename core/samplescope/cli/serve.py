"""`samplescope serve`."""

import click


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=5006)
@click.option("--address", default="127.0.0.1", help="0.0.0.0 lets other machines in.")
@click.option("--show", is_flag=True, help="Open the page in a browser.")
def serve(port: int, address: str, show: bool) -> None:
    """Serve the dashboard."""
    from samplescope_dashboard.server import serve

    serve(address, port, show)
