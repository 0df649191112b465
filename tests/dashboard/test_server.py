"""What `samplescope serve` and `panel serve dashboard` accept, with no browser."""

import asyncio
import re
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from tornado.httpclient import AsyncHTTPClient, HTTPClientError, HTTPRequest
from tornado.websocket import websocket_connect

from browser.driver import serving
from samplescope.cli import main
from samplescope_dashboard.origins import why_refused
from support import run_async

pytestmark = [pytest.mark.slow, pytest.mark.smoke]


async def connect(address, wait=0, **headers):
    """Load the page, and return whether its socket then finds the same document."""
    page = (
        await AsyncHTTPClient().fetch(f"{address}/dashboard", request_timeout=120)
    ).body.decode()
    await asyncio.sleep(wait)
    request = HTTPRequest(f"ws{address[4:]}/dashboard/ws", headers=headers)
    socket = await websocket_connect(request, subprotocols=["bokeh", between('"token":"', page)])
    await socket.read_message()  # the acknowledgement
    for part in ('{"msgid": "1", "msgtype": "PULL-DOC-REQ"}', "{}", "{}"):
        await socket.write_message(part)
    while '"roots"' not in (message := await socket.read_message()):
        pass
    socket.close()
    return f'"{between("data-root-id=.", page)}"' in message


def between(start, text):
    return re.search(f'{start}([^"]+)"', text)[1]


def test_the_server_answers_to_its_own_names_and_to_those_it_is_given():
    with serving("samplescope", "serve", "--origin", "https://Lab.example:8443/x") as (address, _):
        port = urlsplit(address).port
        # Another Host takes away the pass that Tornado 6.6 gives to an Origin equal to it.
        for origin in (f"localhost:{port}", f"127.0.0.1:{port}", "lab.example:8443"):
            assert run_async(connect(address, Origin=f"http://{origin}", Host="localhost"))
        stranger = f"stranger.example:{port}"
        for host in (stranger, "localhost"):
            with pytest.raises(HTTPClientError, match="403"):
                run_async(connect(address, Origin=f"http://{stranger}", Host=host))

        async def page():
            headers = {"Host": stranger}
            return await AsyncHTTPClient().fetch(address, headers=headers, raise_error=False)

        assert f"--origin {stranger}" in run_async(page()).body.decode()


def test_panel_serve_turns_a_stranger_s_name_away_and_says_how_to_allow_it():
    async def page(host):
        options = {"headers": {"Host": host}, "request_timeout": 120}
        return (await AsyncHTTPClient().fetch(f"{address}/dashboard", **options)).body.decode()

    allowed = "--allow-websocket-origin=lab.example"
    with serving("panel", "serve", "dashboard", "--address=127.0.0.1", allowed) as (address, _):
        refusal = run_async(page("stranger.example"))
        assert "--allow-websocket-origin stranger.example" in refusal
        assert "token" not in refusal
        assert all("token" in run_async(page(host)) for host in ("lab.example", "localhost"))


@pytest.mark.parametrize(
    ("machine", "options", "remedy"),
    [
        ("127.0.0.1", "", ""),
        ("::ffff:127.0.0.1", "", ""),
        ("192.0.2.7", "", "--address 0.0.0.0"),
        ("192.0.2.7", "--address 0.0.0.0", ""),
        ("192.0.2.7", "--allow-websocket-origin=*", ""),
    ],
)
def test_panel_serve_lets_other_machines_in_only_if_asked(machine, options, remedy):
    command = f"python panel serve dashboard {options}".split()
    assert why_refused(machine, "localhost:5006", command).partition("with: ")[2] == remedy


def test_a_tab_past_the_limit_is_told_why(tmp_path):
    (tmp_path / "one.py").write_text(
        "from samplescope_dashboard import app\napp.MAX_TABS = 1\napp.create_app().servable()"
    )

    async def page():
        return (await AsyncHTTPClient().fetch(f"{address}/one", request_timeout=120)).body.decode()

    with serving("panel", "serve", "one.py", "--address=127.0.0.1", cwd=tmp_path) as (address, _):
        assert "token" in run_async(page())
        assert "its limit" in run_async(page())


def test_an_origin_that_is_no_name_is_refused():
    result = CliRunner().invoke(main, ["serve", "--origin", "my lab"])
    assert "--origin must be a name" in result.output


def test_a_visitor_who_is_slow_to_connect_is_not_dropped():
    hasty = "--unused-session-lifetime=300", "--check-unused-sessions=100"
    with serving("panel", "serve", "dashboard", "--address=127.0.0.1", *hasty) as (address, _):
        assert run_async(connect(address, wait=2))
