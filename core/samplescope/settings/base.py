"""What a person chooses. Widgets, link keys, options and saved files follow from these classes."""

import inspect
import json
import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, ClassVar, Self, TypeVar

from param.parameterized import ParameterizedABC

from samplescope.errors import SettingError
from samplescope.settings.validation import (
    CustomParameter,
    Parameter,
    unknown_setting,
    validated,
)

T = TypeVar("T")


class Settings(ParameterizedABC):
    """Parameters that refuse a bad name or value, and that pickle as their values alone."""

    def __init__(self, **values: Any) -> None:
        declared = self.declared()
        for name in values.keys() - declared.keys():
            raise unknown_setting(name, declared)
        # Decoding a default gives each instance its own, which no other visitor shares.
        own = {n: p.default for n, p in declared.items() if isinstance(p, CustomParameter)}
        super().__init__(**own | values)  # type: ignore[no-untyped-call]

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and name != "name":
            declared = self.declared()
            if name not in declared:
                if isinstance(getattr(type(self), name, None), property):
                    raise SettingError(
                        f"{name} follows from the settings, and cannot be assigned. Change those "
                        f"({', '.join(declared)}), or override {name} in a subclass."
                    )
                raise unknown_setting(name, declared)
            value = validated(name, declared[name], value)
            self.__dict__.pop("_derived", None)
        super().__setattr__(name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        # Widgets' watchers cannot be pickled, so copies are rebuilt from values.
        return _rebuild, (type(self), self.values())

    def __repr__(self) -> str:
        declared = self.declared()
        # A custom parameter's encoding can be as large as a whole network.
        shown = {
            name: getattr(self, name)
            if isinstance(value, dict) and not isinstance(declared[name], Choice)
            else value
            for name, value in self.changed().items()
        }
        changed = ", ".join(f"{name}={value!r}" for name, value in shown.items())
        return f"{type(self).__name__}({changed})"

    def __str__(self) -> str:
        return repr(self)

    @classmethod
    def declared(cls) -> dict[str, Parameter]:
        """Return the settings by name, in the order of their declaration."""
        return {name: p for name, p in cls.param.objects(False).items() if name != "name"}

    def values(self) -> dict[str, Any]:
        """Return the current value of each setting."""
        return {name: getattr(self, name) for name in self.declared()}

    def to_dict(self) -> dict[str, Any]:
        """Return JSON-ready keywords from which the constructor rebuilds these settings."""
        return {
            name: p.encode(getattr(self, name))
            if isinstance(p, CustomParameter)
            else getattr(self, name)
            for name, p in self.declared().items()
        }

    def changed(self) -> dict[str, Any]:
        """Return the part of `to_dict` that differs from the defaults."""
        declared = self.declared()
        return {n: value for n, value in self.to_dict().items() if value != declared[n].default}

    def replace(self, **changes: Any) -> Self:
        """Return an independent copy, with some settings changed."""
        return type(self)(**{n: _copied(v) for n, v in (self.values() | changes).items()})

    def inactive(self) -> dict[str, str]:
        """Return the settings that have no effect at present, each with the reason."""
        return {}

    def options(self) -> Iterator["Option"]:
        """Yield the chosen options, which have settings of their own."""
        for value in self.values().values():
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, Option):
                    yield item

    def identity(self) -> Hashable:
        """Return a key that is equal for settings that give equal results."""
        idle = self.inactive()
        # An object too large to compare carries a digest.
        effective = {
            name: value.get("digest", value) if isinstance(value, dict) else value
            for name, value in self.to_dict().items()
            if name not in idle
        }
        # The classes tell a redefined plug-in from its namesake.
        return type(self), json.dumps(effective), tuple(map(type, self.options()))

    def _derive(self, name: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once, and again after any setting changes."""
        derived: dict[Hashable, T] = self.__dict__.setdefault("_derived", {})
        if name not in derived:
            derived[name] = compute()
        return derived[name]


class Option(Settings):
    """One of several interchangeable parts, such as an estimator. A subclass is a new option."""

    key: ClassVar[str]
    """The name in code, links and rows. By default, the class name in snake case."""

    title: ClassVar[str]
    """The name on the page. By default, the class name in words."""

    libraries: ClassVar[tuple[str, ...]] = ()
    """The optional packages that its results depend on. Saved files record their versions."""

    withdrawn: ClassVar[bool] = False
    """Whether the class came from a plug-in that failed to load."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()  # type: ignore[no-untyped-call]
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", cls.__name__)
        if "key" not in cls.__dict__:
            cls.key = words.lower().replace(" ", "_")
        if "title" not in cls.__dict__:
            cls.title = words

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            return self.encoded() == other
        return (
            type(other) is type(self)
            and isinstance(other, Option)
            and (self.to_dict() == other.to_dict())
        )

    def __hash__(self) -> int:
        return hash(self.key)

    @classmethod
    def every(cls) -> list[type[Self]]:
        """Return the concrete subclasses."""
        own = [] if inspect.isabstract(cls) or cls.withdrawn else [cls]
        return own + [each for subclass in cls.__subclasses__() for each in subclass.every()]

    @classmethod
    def available(cls) -> dict[str, type[Self]]:
        """Return the concrete subclasses by key; of two with one key, the later wins."""
        return {each.key: each for each in cls.every()}

    @classmethod
    def explanation(cls) -> str:
        """Return the first line of the docstring, for the page."""
        return inspect.cleandoc(cls.__dict__.get("__doc__") or "").partition("\n")[0]

    def encoded(self) -> str | dict[str, Any]:
        """Return the key alone, or with the settings when any differs from its default."""
        return {"name": self.key} | self.to_dict() if self.changed() else self.key


def all_options() -> list[type[Option]]:
    """Return every law and estimator that can be chosen, those of plug-ins included."""
    return [each for kind in Option.__subclasses__() for each in kind.every()]


class Choice(CustomParameter):
    """One option of a kind, given by key, class or instance."""

    __slots__ = ("kind",)

    def __init__(self, kind: type[Option], default: Any, *, label: str, doc: str) -> None:
        self.kind = kind
        super().__init__(default=default, label=label, doc=doc)

    def allowed(self) -> str:
        return f"one of {', '.join(self.names())}"

    def names(self) -> list[str]:
        return list(self.kind.available())

    def decode(self, value: Any) -> Any:
        if isinstance(value, type) and issubclass(value, self.kind):
            return value()
        if isinstance(value, str):
            value = {"name": value}
        if isinstance(value, Mapping):
            settings = dict(value)
            option = self.kind.available().get(str(settings.pop("name", "")))
            return option(**settings) if option else None
        return value if isinstance(value, self.kind) else None

    def encode(self, value: Any) -> Any:
        return value.encoded()


class Choices(Choice):
    """One or more different options of a kind."""

    __slots__ = ()

    def allowed(self) -> str:
        return f"one or more of {', '.join(self.kind.available())}, each at most once"

    def decode(self, value: Any) -> Any:
        items = value if isinstance(value, list | tuple) else [value]
        options = [Choice.decode(self, item) for item in items]
        keys = {option.key for option in options if option is not None}
        return options if options and len(keys) == len(options) else None

    def encode(self, value: Any) -> Any:
        return [option.encoded() for option in value]


def _rebuild(cls: type[Settings], values: dict[str, Any]) -> Settings:
    return cls(**values)


def _copied(value: Any) -> Any:
    if isinstance(value, list):
        return [_copied(item) for item in value]
    return value.replace() if isinstance(value, Settings) else value
