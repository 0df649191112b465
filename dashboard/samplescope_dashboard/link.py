"""The query of a page's address: its settings going in, and the same settings coming out."""

from collections.abc import Callable, Mapping, Sequence
from urllib.parse import parse_qsl, urlencode

from samplescope.engine.study import Study
from samplescope.errors import SettingError
from samplescope.settings.base import Settings, option_settings
from samplescope.settings.text import apply_text, to_text
from samplescope.settings.validation import short_repr, unknown_setting
from samplescope.views.view import View
from samplescope_dashboard.explorer.controls import TARGET
from samplescope_dashboard.explorer.explorer import MAX_PINS, Explorer
from samplescope_dashboard.ui.inputs.forms import watch
from samplescope_dashboard.ui.screen import Screen

PICTURES = ("curve", "trial", "both")


class Link:
    """Reads a query key by key, so that one bad key costs no other."""

    def __init__(self, query: Mapping[str, str]) -> None:
        self.problems: list[str] = []
        self.on_change: Callable[[], None] = lambda: None
        self.task = ""
        """What a lesson tells the visitor to try."""

        self._unread = dict(query)
        self._preset: dict[str, str] = {}
        self._reset = self._unread.pop("reset", "").split(",")
        self._look: dict[str, str] = {}
        self._look_followers: list[Callable[[], None]] = []
        self._writers: list[Callable[[], Mapping[str, str]]] = []

    def take(self, key: str) -> str | None:
        """Return a key's text, which `bind` will then not see."""
        return self._unread.pop(key, None)

    def has(self, *keys: str) -> bool:
        """Whether any of these keys is still to be read."""
        return not self._unread.keys().isdisjoint(keys)

    def choose(self, key: str, allowed: Sequence[str]) -> str:
        """Take a key's value, or the first allowed one if it has no other of them."""
        value = self.take(key) or allowed[0]
        if value in allowed:
            return value
        self.problems.append(f"{key} must be one of {', '.join(allowed)}; got {short_repr(value)}.")
        return allowed[0]

    def take_rest(self) -> dict[str, str]:
        """Return all the keys not yet read."""
        rest, self._unread = self._unread, {}
        return rest

    def start_from(self, preset: Mapping[str, str]) -> None:
        """Fill in the keys that the query lacks, except those that its `reset` names."""
        self._preset |= preset
        self._unread = {k: v for k, v in preset.items() if k not in self._reset} | self._unread

    def to(self, page: str | None, keys: Mapping[str, str], without: str = "") -> str:
        """Return the query of a page, in this one's theme, type size and class."""
        look = {key: text for key, text in self._look.items() if key != without}
        return urlencode({**({"page": page} if page else {}), **keys, **look}, safe=",:")

    def follow_look(self, show: Callable[[], None]) -> None:
        """Call back whenever `to` gives other addresses, and when the page is first shown."""
        self._look_followers.append(show)

    def set_look(self, look: dict[str, str]) -> None:
        """Set the keys that every address carries."""
        self._look = look
        for show in self._look_followers:
            show()

    def changed(self) -> None:
        """Say that `query` may have changed."""
        self.on_change()

    def write(self, writer: Callable[[], Mapping[str, str]]) -> None:
        """Add keys to the address."""
        self._writers.append(writer)

    def bind(self, *targets: Settings) -> None:
        """Set all remaining keys on the targets, and keep their changes in the address."""
        self.problems += apply_text(targets, self.take_rest())
        self.write(lambda: {k: text for each in targets for k, text in to_text(each).items()})
        for target in targets:
            watch(target, self.changed)

    def hidden(self, *owners: Settings) -> set[str]:
        """Return the settings whose controls are named in `hide`, or left out of `controls`."""
        names = [name for owner in owners for name in owner.declared()]
        parts = [key for owner in owners for key in option_settings(owner)]
        targets = [name for o in owners if isinstance(o, View) for name in o.target_settings()]
        known = [*names, TARGET] if any(isinstance(owner, View) for owner in owners) else names
        hidden = set(self._names("hide", known + parts, []))
        shown = set(self._names("controls", known, names))
        for listed in (hidden, shown):
            if TARGET in listed:
                listed.update(targets)
                listed.remove(TARGET)
        return hidden | (set(names) - shown)

    def explorer(self, screen: Screen, study: Study) -> Explorer:
        """Start an explorer with the link's settings, pinned curves and hidden controls."""
        view = View.of(study)
        texts = [self.take(f"pin{i}") for i in range(1, MAX_PINS + 1)]
        pins = [self._pin(study.replace(), text) for text in texts if text is not None]
        hidden = self.hidden(study, view)
        picture = self.choose("picture", PICTURES)
        self.bind(study, view)
        explorer = Explorer(screen, study, view, filter(None, pins), hidden, self.task)
        explorer.on_pins = self.changed
        if picture != PICTURES[0]:
            explorer.layout.lead_with(picture)
            self.write(lambda: {"picture": picture})
        self.write(
            lambda: {
                f"pin{i}": urlencode(to_text(pin.study)) or "default"
                for i, pin in enumerate(explorer.pins, start=1)
                if not pin.study.private
            }
        )
        explorer.start()
        return explorer

    def _pin(self, study: Study, text: str) -> Study | None:
        problems = apply_text([study], dict(parse_qsl(text)))
        try:
            study.check()
        except SettingError as error:
            problems.append(str(error))
        self.problems += [f"A pinned curve was left out: {problem}" for problem in problems]
        return None if problems else study

    def _names(self, key: str, known: list[str], default: list[str]) -> list[str]:
        if (text := self.take(key)) is None:
            return default
        names = [name.strip() for name in text.split(",") if name.strip()]
        self.problems += [f"In {key}: {unknown_setting(n, known)}" for n in names if n not in known]
        names = [name for name in names if name in known]
        self.write(lambda: {key: ",".join(names) or ","})
        return names

    def query(self) -> dict[str, str]:
        """Return the keys that restore the page as it stands."""
        keys = {key: text for writer in self._writers for key, text in writer().items()}
        reset = ",".join(key for key in self._preset if key not in keys)
        return keys | ({"reset": reset} if reset else {})
