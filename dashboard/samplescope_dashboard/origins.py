"""The names and addresses at which this machine serves, and a refusal for all others."""

import argparse
import ipaddress
import socket
import sys
from collections.abc import Collection, Sequence
from fnmatch import fnmatch
from typing import Any
from urllib.parse import urlsplit

import psutil
from bokeh.settings import settings
from tornado.web import RequestHandler

EVERY_ADDRESS = "0.0.0.0"


def own_addresses() -> list[str]:
    """Return the addresses at which others can reach this machine, or else its own."""
    every = [each for card in psutil.net_if_addrs().values() for each in card]
    hosts = [each.address for each in every if each.family == socket.AF_INET]
    return [host for host in hosts if not ipaddress.ip_address(host).is_loopback] or ["127.0.0.1"]


def own_hosts(address: str) -> list[str]:
    """Return what a browser's address bar may say to reach a server that listens on `address`."""
    name = socket.gethostname().lower()
    hosts = ["localhost", "127.0.0.1", address.lower(), name, f"{name.partition('.')[0]}.local"]
    return list(dict.fromkeys(hosts + (own_addresses() if address == EVERY_ADDRESS else [])))


def is_own(host: str, hosts: Collection[str]) -> bool:
    """Whether to answer a request that is addressed to `host`.

    Another site can point its own name at this machine, and its page would then count as one of
    ours (DNS rebinding). A numeric address cannot be borrowed in that way.
    """
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host in hosts
    return True


def why_refused(machine: str, host: str, command: Sequence[str]) -> str:
    """Say why `panel serve` should not have let a request in, unless its command asked for that.

    Left to itself, it listens on every interface and answers to any name.
    """
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--address", default="")
    parser.add_argument("--allow-websocket-origin", action="append", default=[])
    asked = parser.parse_known_args(command)[0]
    origins = [*asked.allow_websocket_origin, *settings.allowed_ws_origin()]
    if not (asked.address or origins or _is_this_machine(machine)):
        return (
            "SampleScope is served to its own machine alone. To let others in, start it again "
            f"with: --address {EVERY_ADDRESS}"
        )
    name = urlsplit(f"//{host}").hostname or ""
    named = any(fnmatch(name, origin.lower().partition(":")[0]) for origin in origins)
    if named or is_own(name, own_hosts(asked.address)):
        return ""
    return _unknown_name(host, "--allow-websocket-origin")


def why_panel_refuses(machine: str, host: str) -> str:
    """Say the same for the command that started this process."""
    return why_refused(machine, host, sys.orig_argv)


def _is_this_machine(machine: str) -> bool:
    return ipaddress.ip_address(machine.removeprefix("::ffff:")).is_loopback


def _unknown_name(host: str, option: str) -> str:
    return (
        f"SampleScope is not served as {host}. Open the address that the server printed, or start "
        f"it again with: {option} {host}"
    )


class Refusal(RequestHandler):
    """Says how to serve under a name that the server does not know."""

    def get(self, *_: Any) -> None:
        self.set_status(403)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.write(_unknown_name(self.request.host, "--origin"))
