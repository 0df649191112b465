"""Serve the dashboard from an installed package."""

import errno

import panel as pn

from samplescope.errors import SampleScopeError
from samplescope_dashboard.app import create_app
from samplescope_dashboard.compute.pool import shared_pool


def serve(address: str, port: int, show: bool) -> None:
    """Serve at /dashboard until interrupted."""
    shared_pool()  # the workers start while the first browser loads
    try:
        pn.serve(
            {"dashboard": create_app}, address=address, port=port, show=show, title="SampleScope"
        )
    except OSError as error:
        remedy = "--port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "--address"
        raise SampleScopeError(
            f"Cannot listen on {address}:{port}: {error.strerror}. Choose another {remedy}."
        ) from None
