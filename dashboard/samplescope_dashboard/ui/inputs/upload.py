"""A file input whose size limit holds on the server, and whose bytes are not kept."""

from collections.abc import Callable, Sequence
from typing import Any

from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.parts import Box, Markup, Part

MAX_UPLOAD_BYTES = 100_000_000


class Upload(Box):
    """A button that calls `on_file(name, data)`, with any news of the file right below it.

    The parts that a new file `replaces` are faded until `done` or `fail`.
    """

    def __init__(
        self,
        label: str,
        on_file: Callable[[str, bytes], None],
        max_bytes: int = MAX_UPLOAD_BYTES,
        replaces: Sequence[Part] = (),
    ) -> None:
        self._on_file, self._max_bytes, self._replaces = on_file, max_bytes, replaces
        self._received = bytearray()
        self._status, self._notice = Markup(), html.Notice()
        self._label, self._button = label, _FileButton(label, max_bytes, self._take, self.fail)
        super().__init__(self._button, self._status, self._notice)

    def name_in_use(self, name: str) -> None:
        """Say on the button which file the page's result comes from, if it is from one."""
        self._button.label = f"{self._label} in place of {name}" if name else self._label

    def wait(self, name: str) -> None:
        """Say that a file is being read."""
        self._notice.show()
        self._say(f"Reading {name}…")

    def done(self, *notes: str) -> None:
        """Say that the file has been read, with anything that the visitor should know."""
        self._say("")
        self._notice.show(*notes)

    def fail(self, message: str) -> None:
        """Say why the file could not be used."""
        self.done(message, "Nothing on the page has changed.")

    def _say(self, text: str) -> None:
        self._status.markup = text and f'<div role="status">{html.tag("p", text, "hint")}</div>'
        for part in self._replaces:
            part.faded = bool(text)

    def _take(self, name: str, size: int, start: int, chunk: bytes) -> None:
        self._received[start:] = chunk
        if max(size, len(self._received)) > self._max_bytes:
            self._received = bytearray()
            self.fail(
                f"An upload may be at most {self._max_bytes // 10**6} MB. For a larger file, "
                "use the command line or Python."
            )
            return
        self.wait(name)
        if (arrived := len(self._received)) < size:
            self._say(f"Receiving {name}: {arrived / size:.0%}…")
        else:
            data, self._received = bytes(self._received), bytearray()
            self._on_file(name, data)


class _FileButton(Part):
    """Sends a file in chunks, since one large message would close the connection."""

    kind = "upload"
    shown = ("label", "max_bytes")

    def __init__(
        self,
        label: str,
        max_bytes: int,
        on_chunk: Callable[[str, int, int, bytes], None],
        on_fault: Callable[[str], None],
    ) -> None:
        super().__init__()
        self.label, self.max_bytes, self._on_chunk = label, max_bytes, on_chunk
        self._on_fault = on_fault

    def receive(self, message: dict[str, Any]) -> None:
        if "several" in message:
            self._on_fault("Several files were dropped at once. Drop one at a time.")
            return
        chunk = bytes(message.get("chunk", b""))
        self._on_chunk(message["name"], message["size"], message["start"], chunk)
