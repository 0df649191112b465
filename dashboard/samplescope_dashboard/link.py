"""The query of a page's address: its settings going in, and the same settings coming out."""

from collections.abc import Callable, Mapping

from samplescope.experiments.settings import Settings
from samplescope.experiments.text import apply_text, to_text
from samplescope_dashboard.ui.forms import watch


class Link:
    """Reads a query key by key, so that one bad key costs no other."""

    def __init__(self, query: Mapping[str, str]) -> None:
        self.problems: list[str] = []
        self.on_change: Callable[[], None] = lambda: None
        self._unread = dict(query)
        self._writers: list[Callable[[], Mapping[str, str]]] = []

    def take(self, key: str) -> str | None:
        """Return a key's text, which `bind` will then not see."""
        return self._unread.pop(key, None)

    def write(self, writer: Callable[[], Mapping[str, str]]) -> None:
        """Add keys to the address."""
        self._writers.append(writer)

    def bind(self, *targets: Settings) -> None:
        """Set all remaining keys on the targets, and keep their changes in the address."""
        self.problems += apply_text(targets, self._unread)
        self._unread = {}
        self.write(lambda: {k: text for each in targets for k, text in to_text(each).items()})
        for target in targets:
            watch(target, lambda: self.on_change())

    def query(self) -> dict[str, str]:
        """Return the keys that restore the page as it stands."""
        return {key: text for writer in self._writers for key, text in writer().items()}
