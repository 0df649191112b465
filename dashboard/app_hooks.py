"""What `panel serve dashboard` does once, so that its first visitor need not wait for it."""

import samplescope_dashboard.app  # noqa: F401
from samplescope_dashboard.hosting import prepare_server


def on_server_loaded(server_context: object) -> None:
    """Start the workers."""
    prepare_server()
