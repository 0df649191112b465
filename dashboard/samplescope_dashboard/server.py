"""Serve the dashboard from an installed package."""

import errno
import ipaddress
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import panel as pn
import psutil

from samplescope.errors import FileError, SampleScopeError
from samplescope.plugins import load_plugin
from samplescope_dashboard.app import create_app
from samplescope_dashboard.compute.pool import shared_pool
from samplescope_dashboard.lessons.lesson import lesson_files, read_lesson


def serve(
    address: str, port: int, show: bool, lessons: Path | None, plugins: Sequence[Path]
) -> None:
    """Serve at /dashboard until interrupted."""
    problems = _problems(load_plugin, plugins)
    for problem in problems + _problems(read_lesson, list(lesson_files(lessons).values())):
        click.echo(problem, err=True)

    def page() -> Any:
        return create_app(lessons, problems)

    try:
        server: Any = pn.serve(
            {"dashboard": page},
            address=address,
            port=port,
            show=show,
            title="SampleScope",
            start=False,
            verbose=False,
        )
    except OSError as error:
        remedy = "--port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "--address"
        raise SampleScopeError(
            f"Cannot listen on {address}:{port}: {error.strerror}. Choose another {remedy}."
        ) from None
    shared_pool()  # the workers start while the first browser loads
    for host in _own_addresses() if address == "0.0.0.0" else [address]:
        click.echo(f"SampleScope is at http://{host}:{server.port}/dashboard")
    server.start()
    server.run_until_shutdown()


def _problems(read: Any, paths: Sequence[Path]) -> list[str]:
    problems = []
    for path in paths:
        try:
            read(path)
        except FileError as error:
            problems.append(str(error))
    return problems


def _own_addresses() -> list[str]:
    """Return the addresses at which others can reach this machine, or else its own."""
    every = [each for card in psutil.net_if_addrs().values() for each in card]
    hosts = [each.address for each in every if each.family == socket.AF_INET]
    return [host for host in hosts if not ipaddress.ip_address(host).is_loopback] or ["127.0.0.1"]
