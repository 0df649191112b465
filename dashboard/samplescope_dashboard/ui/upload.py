"""A file input whose size limit holds on the server, and whose bytes are not kept."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

MAX_UPLOAD_BYTES = 100_000_000
CHUNK_BYTES = 2_000_000


class Upload:
    """Calls `on_file(name, data)` for each upload, or `on_error(message)` for one too large."""

    def __init__(
        self,
        label: str,
        on_file: Callable[[str, bytes], None],
        on_error: Callable[[str], None],
        max_bytes: int = MAX_UPLOAD_BYTES,
    ) -> None:
        self._on_file, self._on_error, self._max_bytes = on_file, on_error, max_bytes
        self._chunks: dict[int, bytes] = {}
        self._name, self._refused = "", False
        self.view = pmui.FileInput(
            label=label, chunk_size=CHUNK_BYTES, variant="outlined", margin=0
        )
        # The widget's own limit is checked in the browser alone, and says nothing when it trips.
        self.view._handle_msg = self._receive

    def _receive(self, message: dict[str, Any]) -> None:
        if message["status"] == "upload_event" and not self._refused:
            self._name, self._chunks[message["chunk"]] = message["name"], bytes(message["data"])
            announced = (message["total_chunks"] - 1) * CHUNK_BYTES
            if max(announced, sum(map(len, self._chunks.values()))) > self._max_bytes:
                self._chunks, self._refused = {}, True
                self._on_error(
                    f"An upload may be at most {self._max_bytes // 10**6} MB. For a larger file, "
                    "use the command line or Python."
                )
        elif message["status"] == "finished":
            data = b"".join(self._chunks[i] for i in sorted(self._chunks))
            refused, self._chunks, self._refused = self._refused, {}, False
            self.view._send_msg({"status": "error", "error": "Too large"} if refused else message)
            if not refused:
                self._on_file(self._name, data)
