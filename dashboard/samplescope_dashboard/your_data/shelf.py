"""Uploads that wait for their visitor to come back from another page."""

import asyncio
import secrets
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from samplescope_dashboard.ui.parts import Part

KEPT_SECONDS = 1800
MAX_BYTES = 500_000_000

Typed = dict[Hashable, dict[str, str]]
"""A plan's settings for one table: under each scale those that are on it, and under None others."""


@dataclass(eq=False)
class File:
    """An upload, and what its visitor has chosen about it."""

    name: str
    data: bytes
    reading: dict[str, Any] = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)
    choices: dict[str, Any] = field(default_factory=dict)
    typed: Typed = field(default_factory=dict)

    def is_corrected_by(self, columns: list[str]) -> bool:
        """Whether a table with these columns is this one again.

        It has the response, most of the columns, and two at least.
        """
        shared = len(set(columns) & set(self.columns))
        response = [] if self.choices.get("formula") else self.choices.get("response", [])
        return 2 * shared > len(self.columns) and shared > 1 and set(response) <= set(columns)


class Shelf:
    """Holds files under secret keys, for a while. When it is full, the oldest goes."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[File, asyncio.TimerHandle]] = {}

    def get(self, key: str) -> File | None:
        """Return the file under a key, if it is still there."""
        return self._held[key][0] if key in self._held else None

    def put(self, key: str, file: File) -> None:
        """Hold a file for `KEPT_SECONDS` from now."""
        self.remove(key)
        expiry = asyncio.get_running_loop().call_later(KEPT_SECONDS, self.remove, key)
        self._held[key] = file, expiry
        while sum(len(each.data) for each, _ in self._held.values()) > MAX_BYTES:
            self.remove(next(iter(self._held)))

    def remove(self, key: str) -> None:
        """Forget the file under a key."""
        if key in self._held:
            self._held.pop(key)[1].cancel()


SHELF = Shelf()


class TabKey(Part):
    """A secret that one browser tab keeps from page to page. It is never in the address."""

    kind = "tabKey"
    shown = ("key",)

    def __init__(self, on_known: Callable[[], None]) -> None:
        super().__init__(visible=False)
        self.key, self._on_known = "", on_known

    def receive(self, message: Any) -> None:
        if not self.key:
            is_ours = isinstance(message, str) and SHELF.get(message) is not None
            self.key = message if is_ours else secrets.token_urlsafe()
            self._on_known()
