"""What a person chooses. Widgets, link keys, options and saved files follow from these classes."""

import contextlib
import difflib
import functools
import inspect
import json
import re
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self, TypeVar

import param
from param.parameterized import ParameterizedABC, ParameterizedABCMetaclass, batch_call_watchers

from samplescope.errors import SettingError
from samplescope.settings import registry
from samplescope.settings.numbers import Numbers
from samplescope.settings.validation import CustomParameter, Parameter, unknown_setting, validated

T = TypeVar("T")

LONGEST_SHOWN = 200


def in_words(name: str) -> str:
    """Put spaces into the name of a class or a variable."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", " ", name).strip()


@dataclass(frozen=True)
class Extras:
    """What an object of a user's class was given beside its settings, and so each copy is too."""

    arguments: tuple[Any, ...] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)
    attributes: Mapping[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.arguments or self.keywords or self.attributes)


@dataclass(frozen=True)
class Stops:
    """Where a slider can stand, and the place and the name of its setting's automatic value."""

    values: Sequence[float]
    automatic: float
    automatic_label: str
    ratio: str = ""
    """If the values are logarithms, the name of the ratio that is shown in their place."""


class _SettingsType(ParameterizedABCMetaclass):
    def __init__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> None:
        super().__init__(name, bases, body)
        # Unpickling a class begins with an empty one of its name, which is nobody's definition.
        if body.keys() - {"__module__"}:
            cls._on_definition()  # type: ignore[attr-defined]

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        settings = super().__call__(*arguments, **keywords)
        declared = settings.with_shorthands()
        others = {name: value for name, value in keywords.items() if name not in declared}
        settings._extras = Extras(arguments, others)
        return settings


class Settings(ParameterizedABC, metaclass=_SettingsType):
    """Parameters that refuse a bad value or a misspelt name."""

    shorthands: ClassVar[tuple[str, ...]] = ()
    """Properties that are given like settings, after them, and that set one of them to a number."""

    _extras: Extras

    def __init__(self, **values: Any) -> None:
        declared = self.declared()
        self.check_together(values)
        later = {name: values.pop(name) for name in self.shorthands if name in values}
        for name in values.keys() - declared.keys():
            raise unknown_setting(name, declared)
        # Decoding a default gives each instance its own, which no other visitor shares.
        own = {n: p.default for n, p in declared.items() if isinstance(p, CustomParameter)}
        super().__init__(**own | values)  # type: ignore[no-untyped-call]
        for name, value in later.items():
            setattr(self, name, value)
        self.adapt_defaults(values)

    def __setattr__(self, name: str, value: Any) -> None:
        sizes = {}
        # A final underscore marks what a fit has learned, as in scikit-learn's `coef_`.
        if not (name.startswith("_") or name.endswith("_") or name == "name"):
            if parameter := self.declared().get(name):
                value = validated(name, parameter, value)
                sizes = self._sizes_given(name, value)
            else:
                self._admit(name, value)
            self.__dict__.pop("_derived", None)
        # Watchers must not meet a matrix beside the sizes of the one before.
        with batch_call_watchers(self) if sizes else contextlib.nullcontext():
            super().__setattr__(name, value)
            for size, length in sizes.items():
                setattr(self, size, length)

    def __reduce__(self) -> tuple[Any, ...]:
        # Widgets' watchers cannot be pickled, so copies are rebuilt from values.
        return _rebuild, (type(self), self.values(), self._extras)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._arguments()})"

    def __str__(self) -> str:
        return repr(self)

    @classmethod
    def declared(cls) -> dict[str, Parameter]:
        """Return the settings by name, in the order of their declaration."""
        return {name: p for name, p in cls.param.objects(False).items() if name != "name"}

    @classmethod
    def with_shorthands(cls) -> dict[str, Parameter]:
        """Return all that can be given by name: the settings, and then the shorthands."""
        docs = {name: getattr(cls, name).__doc__ for name in cls.shorthands}
        return cls.declared() | {name: _shorthand(name, doc) for name, doc in docs.items()}

    @classmethod
    def explanation(cls) -> str:
        """Return the first line of the docstring, for the page."""
        # Under IPython, param appends a coloured table of the parameters.
        own = (cls.__dict__.get("__doc__") or "").partition("\x1b")[0]
        return inspect.cleandoc(own).partition("\n")[0]

    def values(self) -> dict[str, Any]:
        """Return the current value of each setting."""
        return {name: getattr(self, name) for name in self.declared()}

    def extras(self) -> Extras:
        """Return what the object was given beside its settings."""
        return self._extras

    def to_dict(self) -> dict[str, Any]:
        """Return JSON-ready keywords from which the constructor rebuilds these settings."""
        return {
            name: p.encode(value) if isinstance(p, CustomParameter) and value is not None else value
            for name, p in self.declared().items()
            for value in [getattr(self, name)]
        }

    def changed(self) -> dict[str, Any]:
        """Return the part of `to_dict` that differs from the defaults."""
        declared = self.declared()
        return {n: value for n, value in self.to_dict().items() if value != declared[n].default}

    def replace(self, **changes: Any) -> Self:
        """Return an independent copy, with some settings changed. See `owner` for their names."""
        self.check_together(changes)
        values = self.values()
        own = {name: changes.pop(name) for name in values.keys() & changes.keys()}
        for name, value in own.items():
            if isinstance(array := self.declared()[name], Numbers) and value is not None:
                values = {n: v for n, v in values.items() if n not in array.axes}
        copies = {name: _copied(value) for name, value in (values | own).items()}
        copy = _rebuild(type(self), copies, self._extras)
        for key, value in changes.items():
            setattr(copy.owner(key), key.rpartition(".")[2], value)
        return copy

    @classmethod
    def check_together(cls, names: Collection[str]) -> None:
        """Raise a `SettingError` if some of these settings and shorthands exclude each other."""

    def inactive(self) -> dict[str, str]:
        """Return the settings that have no effect at present, each with the reason."""
        return {}

    def slider_stops(self, name: str) -> Stops | None:
        """Return a number's stops, if they depend on this object and not on the declaration."""
        return None

    def options(self) -> Iterator["Option"]:
        """Yield the chosen options, which have settings of their own."""
        return iter(self.options_by_prefix().values())

    def options_by_prefix(self) -> dict[str, "Option"]:
        """Return the chosen options, each under what precedes the dot in its settings' keys."""
        return {
            prefix_of(self.declared()[name], item): item
            for name, value in self.values().items()
            for item in (value if isinstance(value, list) else [value])
            if isinstance(item, Option)
        }

    def owners(self) -> dict[str, "Settings"]:
        """Return who declares each setting: this object, or for `mle.max_kappa` a chosen option."""
        owners: dict[str, Settings] = dict.fromkeys([*self.declared(), *self.shorthands], self)
        for prefix, option in self.options_by_prefix().items():
            owners |= {f"{prefix}.{name}": option for name in option.declared()}
        return owners

    def owner(self, key: str) -> "Settings":
        """Return who declares a setting. `max_kappa` is enough where only one option has it."""
        owners = self.owners()
        keys = [key] if key in owners else [k for k in owners if k.partition(".")[2] == key]
        if len(keys) == 1:
            return owners[keys[0]]
        if keys:
            raise SettingError(f"{key} could be {' or '.join(keys)}. Write one of those.")
        if key in option_settings(self):
            raise SettingError(f"{key} needs {key.partition('.')[0]} to be chosen.")
        raise unknown_setting(key, owners)

    def identity(self) -> Hashable:
        """Return a key that is equal for equal settings of one class."""
        idle = self.inactive()
        # An object too large to compare carries a digest.
        effective = {
            name: value.get("digest", value) if isinstance(value, dict) else value
            for name, value in self.to_dict().items()
            if name not in idle
        }
        # The classes tell a redefined plug-in from its namesake.
        return type(self), json.dumps(effective, default=repr), tuple(map(type, self.options()))

    @classmethod
    def _on_definition(cls) -> None:
        """Complete a class that has just been defined."""

    def adapt_defaults(self, given: Collection[str]) -> None:
        """Change any default that does not suit the settings that were given."""

    @classmethod
    def _takes_attributes(cls) -> bool:
        """Whether its code may read an attribute that is no setting."""
        return not registry.is_built_in(cls)

    def _sizes_given(self, name: str, value: Any) -> dict[str, int]:
        """Return the sizes that a new value's shape fixes. Refuse what an array contradicts."""
        declared = self.declared()
        arrays = {n: p for n, p in declared.items() if isinstance(p, Numbers)}
        sizes = arrays[name].sizes(value) if name in arrays else {}
        for size, length in sizes.items():
            validated(f"{size}, which follows from {name},", declared[size], length)
        for other in arrays.keys() - {name}:
            for size, fixed in arrays[other].sizes(getattr(self, other)).items():
                if (wanted := ({name: value} | sizes).get(size, fixed)) != fixed:
                    given = f"{name} is {wanted}" if size == name else f"{name} makes it {wanted}"
                    raise SettingError(
                        f"{other} makes {size} = {fixed}, but {given}. Make them agree, or leave "
                        "one out."
                    )
        return sizes

    def _admit(self, name: str, value: Any) -> None:
        """Refuse an attribute that is surely a mistake, and remember any other for copies."""
        declared = self.declared()
        if isinstance(held := getattr(type(self), name, None), property):
            if held.fset is None:
                raise SettingError(
                    f"{name} follows from the settings, and cannot be assigned. Change those "
                    f"({', '.join(declared)}), or override {name} in a subclass."
                )
            if name in self.shorthands:
                return
        elif not self._takes_attributes():
            raise unknown_setting(name, declared)
        elif difflib.get_close_matches(name, declared, cutoff=0.8):
            raise SettingError(
                f"{unknown_setting(name, declared)} For an attribute of your own, write {name}_."
            )
        if "_extras" in vars(self):  # each copy runs `__init__` for itself
            attributes = {**self._extras.attributes, name: value}
            self._extras = replace(self._extras, attributes=attributes)

    def _stated(self) -> dict[str, Any]:
        """Return the part of `to_dict` that code spells out."""
        return self.changed()

    def _arguments(self) -> str:
        """Write those as keywords."""
        shown = self._stated()
        for name, encoded in shown.items():
            # A custom parameter's encoding can be as large as a whole network.
            if isinstance(encoded, dict) and not isinstance(getattr(self, name), Option):
                shown[name] = getattr(self, name)
            elif isinstance(encoded, str) and len(encoded) > LONGEST_SHOWN:
                shown[name] = encoded[:LONGEST_SHOWN] + "…"
        return ", ".join(f"{name}={value!r}" for name, value in shown.items())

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

    _kind: ClassVar[str] = ""
    """What the registry lists it as, such as "law of x". Without one it is not listed."""

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            return other == self.encoded()
        return isinstance(other, Option) and (
            (type(self), self.encoded()) == (type(other), other.encoded())
        )

    def __hash__(self) -> int:
        return hash(self.key)

    def __reduce__(self) -> tuple[Any, ...]:
        return _renamed, (super().__reduce__()[1], self._names())

    @classmethod
    def available(cls) -> dict[str, type[Self]]:
        """Return the subclasses that can be chosen, by key."""
        return {each.key: each for each in registry.registered(cls)}

    def named(self, key: str) -> Self:
        """Return a copy under another name, so that it can stand beside one of its own kind."""
        check_key(key)
        copy, kind = self.replace(), type(self)
        number = re.fullmatch(rf"{re.escape(kind.key)}(?:_(\d+))?", key)
        title = f"{kind.title} {number[1] or ''}".strip() if number else key
        vars(copy).update(key=key, title=title)
        return copy

    def replace(self, **changes: Any) -> Self:
        copy = super().replace(**changes)
        vars(copy).update(self._names())
        return copy

    def encoded(self) -> str | dict[str, Any]:
        """Return the key alone, or with the settings when any differs from its default."""
        name = {"name": type(self).key} | ({"as": self.key} if self.key != type(self).key else {})
        return name | self.to_dict() if self.changed() or "as" in name else self.key

    @classmethod
    def _on_definition(cls) -> None:
        words = in_words(cls.__name__)
        cls.key = vars(cls).get("key", words.lower().replace(" ", "_"))
        cls.title = vars(cls).get("title", words)
        if cls._kind:
            registry.register(cls, cls._kind, cls.key)

    def _names(self) -> dict[str, str]:
        return {name: vars(self)[name] for name in ("key", "title") if name in vars(self)}


@functools.cache
def _shorthand(name: str, doc: str) -> Parameter:
    return param.Number(None, label=in_words(name).capitalize(), doc=doc)


def check_key(key: object) -> None:
    """Refuse a name that a link or a command could not carry."""
    if not isinstance(key, str) or not re.fullmatch(r"[^\s.,:]([^.,:]*[^\s.,:])?", key):
        raise SettingError(f"A name must be text with no dot, comma or colon; got {key!r}.")


def option_settings(settings: Settings) -> dict[str, Parameter]:
    """Return the settings of every option that could be chosen, by keys such as `mle.max_kappa`."""
    custom = (p for p in settings.declared().values() if isinstance(p, CustomParameter))
    options: list[tuple[str, Any]] = [
        *((prefix_of(p, each), each) for p in custom for each in p.classes().values()),
        *settings.options_by_prefix().items(),
    ]
    return {f"{key}.{name}": p for key, each in options for name, p in each.declared().items()}


def prefix_of(parameter: Parameter, option: Option | type[Option]) -> str:
    """Return `mle` in `mle.max_kappa`, or `test_x` in `test_x.density`.

    An optional choice goes by its own name, since another setting may hold the same option.
    """
    return str(parameter.name) if getattr(parameter, "unset", "") else option.key


SettingsT = TypeVar("SettingsT", bound=Settings)


def _rebuild(cls: type[SettingsT], values: dict[str, Any], extras: Extras) -> SettingsT:
    try:
        settings = cls(*extras.arguments, **extras.keywords, **values)
    except TypeError as error:
        raise SettingError(
            f"{cls.__name__} cannot be copied ({error}). Its __init__ must take **settings, and "
            "pass them on with super().__init__(**settings)."
        ) from error
    for name, value in extras.attributes.items():
        setattr(settings, name, value)
    return settings


def _renamed(parts: tuple[Any, ...], names: dict[str, str]) -> Option:
    option: Option = _rebuild(*parts)
    vars(option).update(names)
    return option


def _copied(value: Any) -> Any:
    if isinstance(value, list):
        return [_copied(item) for item in value]
    return value.replace() if isinstance(value, Settings) else value
