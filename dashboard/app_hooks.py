"""What `panel serve dashboard` does once, so that its first visitor need not wait for it."""

import samplescope_dashboard.app  # noqa: F401
from samplescope_dashboard.hosting import prepare_server
from samplescope_dashboard.origins import why_panel_refuses
from samplescope_dashboard.room.routes import serve_classes

serve_classes(why_panel_refuses)  # the server is made once this file has run


def on_server_loaded(server_context: object) -> None:
    """Start the workers."""
    prepare_server()
