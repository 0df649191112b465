"""Serve the dashboard from an installed package."""

import errno
import re
import socket
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import click
import panel as pn

from samplescope.engine.study import Study
from samplescope.errors import FileError, SampleScopeError
from samplescope.plugins import load_plugin
from samplescope.settings.registry import is_built_in
from samplescope.settings.validation import short_repr
from samplescope_dashboard.app import create_app
from samplescope_dashboard.hosting import prepare_server
from samplescope_dashboard.lessons.lesson import lesson_files, read_lesson
from samplescope_dashboard.origins import EVERY_ADDRESS, Refusal, is_own, own_addresses, own_hosts
from samplescope_dashboard.room.routes import serve_classes
from samplescope_dashboard.ui.compat import route_by_host


def serve(
    address: str,
    port: int,
    show: bool,
    lessons: Path | None,
    plugins: Sequence[Path],
    origins: Sequence[str] = (),
) -> None:
    """Serve at /dashboard until interrupted, at this machine's own origins and any others."""
    others = [_origin(text) for text in origins]
    problems = _problems(load_plugin, plugins)
    for problem in problems + _problems(read_lesson, list(lesson_files(lessons).values())):
        click.echo(problem, err=True)

    def page() -> Any:
        return create_app(lessons, problems)

    serve_classes()
    port = port or _free_port()
    hosts = [*own_hosts(address), *(origin.partition(":")[0] for origin in others)]
    try:
        server: Any = pn.serve(
            {"dashboard": page},
            address=address,
            port=port,
            websocket_origin=[f"{host}:{port}" for host in hosts if ":" not in host] + others,
            show=show,
            title="SampleScope",
            location=False,
            start=False,
            verbose=False,
        )
    except OSError as error:
        remedy = "--port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "--address"
        raise SampleScopeError(
            f"Cannot listen on {address}:{port}: {error.strerror}. Choose another {remedy}."
        ) from None
    route_by_host(server, partial(is_own, hosts=hosts), Refusal)
    prepare_server()
    for host in own_addresses() if address == EVERY_ADDRESS else [address]:
        url = f"http://{host}:{server.port}/dashboard"
        click.echo(f"SampleScope is at {url}")
        for name, study in Study.available().items():
            if not is_built_in(study):
                click.echo(f"{study.title} is at {url}?{urlencode({'study': name})}")
    server.start()
    server.run_until_shutdown()


def _origin(text: str) -> str:
    """Return the host, with any port, of a name or of a pasted address."""
    origin = text.lower().rpartition("://")[2].partition("/")[0]
    if not re.fullmatch(r"[\w.-]+(:\d+)?", origin):
        raise SampleScopeError(
            "--origin must be a name and perhaps a port, such as lab.example.edu:5006; "
            f"got {short_repr(text)}."
        )
    return origin


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _problems(read: Any, paths: Sequence[Path]) -> list[str]:
    problems = []
    for path in paths:
        try:
            read(path)
        except FileError as error:
            problems.append(str(error))
    return problems
