"""The names and addresses at which this machine serves, and a refusal for all others."""

import ipaddress
import socket
from collections.abc import Collection
from typing import Any

import psutil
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


class Refusal(RequestHandler):
    """Says how to serve under a name that the server does not know."""

    def get(self, *_: Any) -> None:
        host = self.request.host
        self.set_status(403)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.write(
            f"SampleScope is not served as {host}. Open the address that the server printed, or "
            f"start it again with: --origin {host}"
        )
