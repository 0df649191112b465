"""What only the browser can do or know."""

import param
from panel.custom import JSComponent


class Browser(JSComponent):
    """An invisible component that reports its first render and keeps the address up to date."""

    rendered = param.Boolean(False)
    query = param.String(None, allow_None=True, doc="The address's query; None leaves it alone.")

    _esm = "browser.js"

    def __init__(self) -> None:
        super().__init__(margin=0)  # type: ignore[no-untyped-call]
