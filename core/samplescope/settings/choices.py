"""Settings whose values are options: a law of x, or some estimators."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import param

from samplescope.errors import SettingError
from samplescope.settings.base import Option
from samplescope.settings.validation import CustomParameter


class Choice(CustomParameter):
    """One option of a kind, given by key, class or instance.

    The keys are those of the kind's registered subclasses, or else of the classes `among`.
    """

    __slots__ = ("among", "kind")

    def __init__(
        self,
        kind: type[Option],
        default: Any,
        *,
        label: str,
        doc: str,
        among: Sequence[type[Option]] = (),
    ) -> None:
        self.kind, self.among = kind, among
        super().__init__(default=default, label=label, doc=doc)

    def allowed(self) -> str:
        return f"one of {', '.join(self.offered())}"

    def classes(self) -> dict[str, type[Option]]:
        return {each.key: each for each in self.among} or self.kind.available()

    def offered(self) -> list[str]:
        return list(self.classes())

    def get_range(self) -> dict[str, Any]:
        held = self.current([])
        options = [*self.classes().values(), *(held if isinstance(held, list) else [held])]
        unset = {self.unset: None} if self.unset else {}
        return unset | {each.title: _Offer(each) for each in options if each is not None}

    def decode(self, value: Any) -> Any:
        if isinstance(value, _Offer):
            value = value.option
        if isinstance(value, type) and issubclass(value, self.kind):
            return value()
        if isinstance(value, str):
            value = dict(zip(("name", "as"), value.split(":", 1), strict=False))
        if not isinstance(value, Mapping):
            return value if isinstance(value, self.kind) else None
        settings = dict(value)
        kind, name = self.classes().get(str(settings.pop("name", ""))), settings.pop("as", None)
        if kind is None:
            return None
        return kind(**settings) if name is None else kind(**settings).named(name)

    def encode(self, value: Any) -> Any:
        return value.encoded()


class Choices(Choice, param.ListSelector):
    """One or more options of a kind. A second one with the key `mle` is called `mle_2`."""

    __slots__ = ()

    def allowed(self) -> str:
        return f"one or more of {', '.join(self.offered())}"

    def decode(self, value: Any) -> Any:
        items = value if isinstance(value, list | tuple) else [value]
        options = [Choice.decode(self, item) for item in items]
        if not options or any(option is None for option in options):
            return None
        chosen: dict[str, Option] = {}
        for option in options:
            if twin := chosen.get(option.key):
                if twin == option and not option.extras():
                    raise SettingError(
                        f"{self.name} has {option.key} twice with the same settings. Leave one "
                        f"out, or name the second, as in {option.key}:other, and change it."
                    )
                taken = {*chosen, *(each.key for each in options)}
                numbered = (f"{option.key}_{i}" for i in itertools.count(2))
                option = option.named(next(key for key in numbered if key not in taken))
            chosen[option.key] = option
        return list(chosen.values())

    def encode(self, value: Any) -> Any:
        return [option.encoded() for option in value]


class _Offer(str):
    """An entry of a Panel widget. It equals the option of its key, whatever that is set to."""

    option: Option | type[Option]

    def __new__(cls, option: Option | type[Option]) -> "_Offer":
        offer = super().__new__(cls, option.key)
        offer.option = option
        return offer

    def __eq__(self, other: object) -> bool:
        return str(self) == (other.key if isinstance(other, Option) else other)

    __hash__ = str.__hash__
