"""Each internal name of Panel and Bokeh that we rely on still does what we need."""

import ast
import asyncio
import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import holoviews as hv
import panel as pn
import pytest
from bokeh.client import pull_session
from bokeh.document import Document
from bokeh.models import ImportedStyleSheet
from bokeh.server.views.ws import WSHandler
from jupyter_bokeh import BokehModel
from panel.io.server import get_server
from pyviz_comms import Comm
from tornado.httpclient import AsyncHTTPClient
from tornado.ioloop import IOLoop
from tornado.web import RequestHandler

from samplescope_dashboard.ui import compat

pytestmark = pytest.mark.smoke

SCRIPT = "export function render() {}"


class Blank(compat.Component):
    script = SCRIPT


def test_no_other_module_of_the_dashboard_reads_a_private_name():
    home = Path(compat.__file__)
    found = [
        f"{path.name}: {ast.unparse(node)}"
        for path in home.parents[1].rglob("*.py")
        if path != home
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and re.fullmatch(r"_[a-z_]*[a-z]", node.attr)
        if ast.unparse(node.value) not in ("self", "cls", "super()", "app")
    ]
    assert found == []


def test_releasing_memory_empties_the_cache_of_attributes():
    name = "".join(["looked", "_up"])
    before = sys.getrefcount(name)
    assert not hasattr(Blank(), name)
    assert sys.getrefcount(name) > before
    compat.release_memory()
    assert sys.getrefcount(name) == before


@pytest.mark.parametrize("name", ["_debounce", "_update_design", "_process_param_change"])
def test_what_we_override_is_there(name):
    assert hasattr(pn.widgets.Checkbox, name)


def test_holoviews_says_whether_its_extension_is_loaded():
    assert isinstance(hv.extension._loaded, bool)


def test_a_widget_has_only_its_own_style_sheets():
    assert compat.Checkbox(stylesheets=["a {}"]).get_root().stylesheets == ["a {}"]
    assert list(pn.widgets.Checkbox().get_root().select({"type": ImportedStyleSheet}))


def test_a_component_has_its_script_and_places_its_own_children():
    model = Blank().get_root()
    assert (model.esm, model.render_policy) == (SCRIPT, "manual")


def test_a_stepped_slider_is_one_model_whose_value_is_a_label():
    model = compat.SteppedSlider(stops=["1", "10"], value="10").get_root()
    assert (model.categories, model.value) == (["1", "10"], "10")


def test_a_notebook_is_sent_messages_and_on_request_its_whole_output():
    sent, comm, document = [], Comm(), Document()
    comm._comm, comm.send = True, lambda data=None, **_: sent.append(data)
    component, text = Blank(), pn.pane.Str("the user's own")
    document.add_root(pn.Column(component, text).get_root(document, comm))
    document.to_json()
    document.hold()
    component.send("news")
    assert "news" in sent[-1]
    assert "own" not in sent[-1]
    component.resend_outputs()
    assert "own" in sent[-1]


def test_an_ipywidget_is_sent_each_message_once(monkeypatch):
    sent, component = [], Blank()
    monkeypatch.setattr(BokehModel, "send", lambda _, message: sent.append(message))
    pn.ipywidget(component)
    component.send("news")
    assert json.dumps(sent).count("news") == 1


def test_a_server_gives_its_loop_its_connections_and_its_routes(monkeypatch):
    documents, delays = [], []
    monkeypatch.setattr(WSHandler, "open", WSHandler.open)
    monkeypatch.setattr(WSHandler, "set_nodelay", lambda _, value: delays.append(value))

    class Refusal(RequestHandler):
        def get(self):
            self.set_status(421)

    def page():
        documents.append(pn.state.curdoc)
        return pn.pane.Str("page")

    async def visit():
        compat.send_without_delay()
        server = get_server(page, address="127.0.0.1", loop=IOLoop.current(), start=False)
        compat.route_by_host(server, lambda host: host == "127.0.0.1", Refusal)
        server.start()
        url, client = f"http://127.0.0.1:{server.port}/", AsyncHTTPClient()
        try:
            refused = await client.fetch(url, headers={"Host": "other"}, raise_error=False)
            assert refused.code == 421
            await client.fetch(url)
            (document,), (session,) = documents, server.get_sessions("/")
            assert compat.server_loop(document) is asyncio.get_running_loop()
            assert not compat.is_connected(document)

            release = compat.keep_session(document)
            assert session.expiration_blocked
            release()
            release()
            assert not session.expiration_blocked

            await asyncio.to_thread(pull_session, session.id, url)
            assert compat.is_connected(document)
            assert delays == [True]
        finally:
            server.unlisten()

    asyncio.run(visit())


def test_a_message_queued_while_another_is_written_is_sent(monkeypatch):
    written = []

    class Connection:
        _socket = object()
        protocol = SimpleNamespace(create=lambda _, events: events)

    def write(_, msg):
        written.extend(msg)
        if msg == ["first"]:
            asyncio.get_running_loop().call_soon(send, "last")
        return [asyncio.sleep(0)]

    def send(event):
        pn.io.document.schedule_write_events(document, connections, [event])

    async def session():
        send("first")
        for _ in range(20):
            await asyncio.sleep(0)

    document, connections = Document(), [Connection()]
    monkeypatch.setitem(pn.io.document.extra_socket_handlers, object, write)
    compat.send_every_message()
    asyncio.run(session())
    assert written == ["first", "last"]
