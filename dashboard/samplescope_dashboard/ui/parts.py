"""The parts of a page: plain objects on the server, and plain HTML in the browser.

Panel takes milliseconds to build each of its components, on the one thread that serves the whole
room. So only the controls are Panel's. Everything around them is a `Part`, and one `Surface`
draws them all.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

_ALWAYS_SHOWN = ("kind", "css", "visible", "faded")
_numbers = itertools.count()


class Part:
    """Something on a page. Setting one of its `shown` attributes updates the browser."""

    kind: ClassVar[str]
    """The name of the function in `web/` that draws it."""

    shown: ClassVar[tuple[str, ...]] = ()

    on_change: Callable[[], None] | None = None

    def __init__(self, css: str = "", visible: bool = True) -> None:
        self.id = f"part-{next(_numbers)}"
        self.css, self.visible = css, visible
        self.faded = False
        """Whether it is shown as out of date."""

    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, value)
        if name in _ALWAYS_SHOWN or name in self.shown:
            self.changed()

    def changed(self) -> None:
        """Say that `state` may have changed."""
        if self.on_change is not None:
            self.on_change()

    def state(self) -> dict[str, Any]:
        """Return all that the browser needs, as JSON-ready data that is not changed later."""
        return {name: getattr(self, name) for name in (*_ALWAYS_SHOWN, *self.shown)}

    def receive(self, message: Any) -> None:
        """Act on what the part's script has sent."""

    def walk(self) -> Iterator["Part"]:
        """Yield this part and all that are inside it."""
        yield self


class Box(Part):
    """Other parts. How they are arranged is up to the style sheet's rules for `css`."""

    kind = "box"
    shown: ClassVar[tuple[str, ...]] = ("children",)

    def __init__(self, *children: Part, css: str = "stack", visible: bool = True) -> None:
        super().__init__(css, visible)
        self.children: Sequence[Part] = children

    def insert(self, index: int, child: Part) -> None:
        """Add a part before the one at `index`."""
        self.children = [*self.children[:index], child, *self.children[index:]]

    def append(self, child: Part) -> None:
        """Add a part at the end."""
        self.children = [*self.children, child]

    def state(self) -> dict[str, Any]:
        return super().state() | {"children": [child.id for child in self.children]}

    def walk(self) -> Iterator[Part]:
        yield self
        for child in self.children:
            yield from child.walk()


class Markup(Part):
    """Trusted markup. A visitor's own text gets here through `html`, which escapes it."""

    kind = "markup"
    shown: ClassVar[tuple[str, ...]] = ("markup",)

    def __init__(self, markup: str = "", css: str = "", visible: bool = True) -> None:
        super().__init__(css, visible)
        self.markup = markup


class Slot(Part):
    """The place of a Panel widget."""

    kind = "slot"
    shown = ("label",)

    def __init__(self, widget: Any) -> None:
        super().__init__()
        self.widget, self.label = widget, widget.label
        widget.tags = [self.id]
