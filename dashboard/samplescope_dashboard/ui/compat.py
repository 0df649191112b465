"""Panel's components, made lighter. All use of Panel's, Bokeh's and Python's internals is here."""

import asyncio
import contextlib
import ctypes
import functools
import gc
import sys
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import panel as pn
import param
from bokeh.models import CategoricalSlider
from bokeh.server.urls import per_app_patterns
from bokeh.server.util import check_allowlist
from bokeh.server.views.ws import WSHandler
from bokeh.settings import settings
from panel.custom import JSComponent
from panel.io.state import set_curdoc as set_curdoc
from panel.models.esm import ESMEvent
from panel.widgets.slider import _SliderBase
from tornado.httputil import HTTPServerRequest
from tornado.routing import Matcher


class _Light:
    """Leaves out Panel's design and style sheets, which a notebook would fetch from a CDN."""

    _debounce = 1  # milliseconds before a change is acted on; Panel's 50 are felt in a drag

    _design: Any = property(lambda self: None, lambda self, design: None)

    def _update_design(self, *_: object) -> None:
        pass

    def _process_param_change(self, params: dict[str, Any]) -> dict[str, Any]:
        others = {name: value for name, value in params.items() if name != "stylesheets"}
        properties: dict[str, Any] = super()._process_param_change(others)  # type: ignore[misc]
        return properties | {name: params[name] for name in params.keys() - others.keys()}


class Component(_Light, JSComponent):
    """A script that exchanges messages with Python, and places its own children."""

    script: ClassVar[str]
    """The JavaScript module that draws it."""

    _render_policy = "manual"

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._esm = cls.script

    def send(self, message: object) -> None:
        """Send a message to the script."""
        self._send_msg(message)
        for model, _, document, _ in self._renderings():
            # As an ipywidget, in VS Code, the model is not in the document that Panel sends to.
            if model.document not in (None, document):
                model.document.callbacks.send_event(ESMEvent(model=model, data=message))

    def resend_outputs(self) -> None:
        """Update every notebook output that holds this. A reload draws it as it first was."""
        for model, root, document, comm in self._renderings():
            if comm is not None:
                # A new model is sent whole, and the browser updates its own copy from that.
                document.models._new_models.update(root.references())
                document.callbacks.send_event(ESMEvent(model=model, data={"root": root}))
                pn.io.push_notebook(self)

    def _renderings(self) -> list[tuple[Any, ...]]:
        """Return the model, root, document and notebook connection of each place it is shown."""
        views, models = pn.state._views, self._models.copy()
        return [(model, *views[ref][1:]) for ref, (model, _) in models.items() if ref in views]


class Checkbox(_Light, pn.widgets.Checkbox):
    """A tick box."""


class CheckBoxGroup(_Light, pn.widgets.CheckBoxGroup):
    """A list of tick boxes."""


class IntSlider(_Light, pn.widgets.IntSlider):
    """A slider over a range of whole numbers."""


class LiteralInput(_Light, pn.widgets.LiteralInput):
    """A field for a Python literal."""


class Select(_Light, pn.widgets.Select):
    """A drop-down list."""


class TextInput(_Light, pn.widgets.TextInput):
    """A field for text."""


class SteppedSlider(_Light, _SliderBase):
    """A slider whose value is the label of a stop, for the server and for a screen reader alike.

    Panel's DiscreteSlider is three components, and tells both only the handle's position.
    """

    stops = param.List(item_type=str)
    value = param.String("")
    value_throttled = param.String("", constant=True, doc="The value when the handle was let go.")

    _widget_type = CategoricalSlider
    _rename: ClassVar[Mapping[str, str | None]] = {"stops": "categories", "value_throttled": None}


def server_loop(document: Any) -> asyncio.AbstractEventLoop:
    """Return the event loop of a document's server, on which a page need not be built."""
    application = document.session_context.server_context.application_context
    loop: asyncio.AbstractEventLoop = application.io_loop.asyncio_loop
    return loop


def is_connected(document: Any) -> bool:
    """Return whether a browser has a served document open."""
    context = document.session_context
    return context is not None and context.session.connection_count > 0


def open_tabs(document: Any) -> int:
    """Return how many other documents a document's server holds."""
    return len(list(document.session_context.server_context.sessions))


def keep_session(document: Any) -> Callable[[], None]:
    """Keep a served document even if no browser has it open, until the result is called."""
    session = document.session_context.session
    session.block_expiration()
    return functools.cache(session.unblock_expiration)


def send_without_delay() -> None:
    """Turn off Nagle's algorithm. It holds back the end of each of Bokeh's messages for 40 ms."""
    open_socket = WSHandler.open

    def open_without_delay(self: Any, *args: Any, **kwargs: Any) -> Any:
        self.set_nodelay(True)
        return open_socket(self, *args, **kwargs)

    WSHandler.open = open_without_delay


@functools.cache
def send_every_message() -> None:
    """Mend Panel 1.9, which leaves unsent a message that is queued while it writes earlier ones."""
    queue: Any = pn.io.document
    if not hasattr(queue, "_WRITE_MSGS"):
        return
    dispatch = queue._dispatch_msgs

    async def drain(document: Any) -> None:
        await dispatch(document)
        while document in queue._WRITE_MSGS and document not in queue._WRITE_BLOCK:
            queue._WRITE_BLOCK[document] = True
            await dispatch(document)

    queue._dispatch_msgs = drain


def add_routes(handlers: Mapping[str, type]) -> None:
    """Have each server that is made from now on answer these paths, under its app's own."""
    known = {route[0] for route in per_app_patterns}
    per_app_patterns.extend(route for route in handlers.items() if route[0] not in known)


def allows_origin(application: Any, host: str) -> bool:
    """Return whether a server's command named a host as one whose pages may connect."""
    return bool(
        check_allowlist(host, settings.allowed_ws_origin() or application.websocket_origins)
    )


def route_by_host(server: Any, is_known: Callable[[str], bool], refusal: Any) -> None:
    """Have a Tornado handler answer every request that is addressed to an unknown host."""

    class Unknown(Matcher):
        def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
            return None if is_known(request.host_name) else {}

    server._tornado.add_handlers(".*", [(Unknown(), refusal)])


def release_memory() -> None:
    """Give the system back what closed tabs have used."""
    gc.collect()
    # One name in Python's cache of attributes can hold on to a megabyte of freed objects.
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()  # renamed in 3.13
    with contextlib.suppress(AttributeError, TypeError):  # only glibc has it, or needs it
        ctypes.CDLL(None).malloc_trim(0)
