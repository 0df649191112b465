"""What only the browser can do or know."""

import base64

import param
from panel.custom import JSComponent


class Browser(JSComponent):
    """Keeps the address up to date, saves files, and says when the connection has dropped."""

    rendered = param.Boolean(False)
    query = param.String(None, allow_None=True, doc="The address's query; None leaves it alone.")
    base = param.String("", doc="The address that the browser sees, without its query.")
    large = param.Boolean(False, doc="Whether the whole page is set in large type.")

    _esm = "browser.js"

    def __init__(self, **params: object) -> None:
        super().__init__(margin=0, **params)  # type: ignore[no-untyped-call]

    def download(self, name: str, content: bytes) -> None:
        """Have the browser save a file."""
        self._send_msg({"name": name, "content": base64.b64encode(content).decode()})
