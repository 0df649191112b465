"""Tune a Panel server for a room, whichever command started it."""

import functools
import gc
import itertools
import logging
import sys
import threading
from typing import Any

import jinja2
import panel as pn
from bokeh.settings import settings
from tornado.websocket import WebSocketClosedError

from samplescope_dashboard.compute.pool import shared_pool
from samplescope_dashboard.ui.charts.canvas import figure_json
from samplescope_dashboard.ui.compat import (
    keep_session,
    release_memory,
    send_every_message,
    send_without_delay,
)
from samplescope_dashboard.ui.documents import TEMPLATES
from samplescope_dashboard.ui.surface import Page

ARRIVAL_SECONDS = 300  # as long as Bokeh's token lets a page connect
MAX_TABS = 1000
SPARES_AFTER, REST_AFTER = 1, 5  # seconds from the first tab opening, and from the last one's end
_tabs: set[str] = set()

_REFUSAL = jinja2.Template("<!doctype html><meta charset=utf-8><p>{{ reason | e }}</p>")
_TEMPLATE = TEMPLATES.get_template("index.html")


@functools.cache
def prepare_server() -> None:
    """Start the workers, and spare visitors all that the server need not do."""
    shared_pool().rest()
    for scales in itertools.product([False, True], repeat=2):
        figure_json(*scales)
    settings.perform_document_validation.set_value(False)
    settings.perform_error_diagnostics.set_value(False)
    pn.config.browser_info = False
    send_without_delay()
    send_every_message()
    logging.getLogger("asyncio").addFilter(_is_news)
    # A worker stands idle while the thread that feeds it waits for the interpreter.
    sys.setswitchinterval(0.001)
    # Collecting garbage means walking every visitor's objects, while they all wait.
    gc.freeze()
    gc.set_threshold(20_000, 20, 50)


def _is_news(record: logging.LogRecord) -> bool:
    """Leave out the traceback of a message that was on its way when a tab closed."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def turn_away(document: Any, reason: str) -> Any:
    """Give a visitor a page that holds a reason and no more, and return what stands for the app."""
    document.template, document.template_variables["reason"] = _REFUSAL, reason
    return pn.Spacer()


def receive_visitor(document: Any, page: Page) -> None:
    """Give a visitor's document its HTML, and keep it until a slow connection has loaded that."""
    document.template = _TEMPLATE
    document.template_variables["look"] = " ".join(n for n in ("dark", "large") if getattr(page, n))

    # Bokeh drops a session that has had no connection for 15 seconds.
    async def keep() -> None:
        unblock = keep_session(document)
        document.on_event("document_ready", lambda _: unblock())
        document.add_timeout_callback(unblock, 1000 * ARRIVAL_SECONDS)

    document.add_next_tick_callback(keep)
    if not _tabs:
        threading.Timer(SPARES_AFTER, shared_pool().prepare_for_a_room).start()
    _tabs.add(document.session_context.id)
    document.on_session_destroyed(_see_off)


def _see_off(session: Any) -> None:
    _tabs.discard(session.id)
    if not _tabs:
        threading.Timer(REST_AFTER, _rest).start()


def _rest() -> None:
    if not _tabs:
        shared_pool().rest()
        release_memory()
