"""Read a user's function: what it must be passed, and which of its keywords are settings."""

import copy
import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import param

from samplescope.engine.user_code import is_users
from samplescope.errors import SettingError
from samplescope.settings.base import Settings
from samplescope.settings.validation import Parameter, short_repr

_CATCH_ALL = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


@dataclass(frozen=True)
class Call:
    """A function, and the names of the values that it takes by position and by keyword."""

    role: str
    function: Callable[..., Any]
    by_position: tuple[str, ...]
    by_keyword: tuple[str, ...]

    def __call__(self, values: Mapping[str, Any]) -> Any:
        arguments = [values[name] for name in self.by_position]
        try:
            return self.function(*arguments, **{name: values[name] for name in self.by_keyword})
        except Exception as error:
            error.add_note(f"It was raised in {self.role}.")
            raise


def read_function(
    role: str, function: Any, needed: Sequence[str], offered: Collection[str] = ()
) -> tuple[Call, dict[str, Parameter]]:
    """Return how to call a function, and its own settings.

    It must take the `needed` values, under any names, and may ask for `offered` ones by name.
    """
    usage = f"{role} must be a function of ({', '.join(needed)})"
    if not callable(function):
        raise SettingError(f"{usage}; got {short_repr(function)}.")
    if not is_users(_innermost(function)):  # the keywords of np.median are nobody's settings
        return Call(role, function, tuple(needed), ()), {}
    taken = inspect.signature(function).parameters
    unnamed = [name for name in needed if name not in taken]
    by_position, by_keyword, settings = list[str](), list[str](), {}
    for name, each in taken.items():
        if each.kind in _CATCH_ALL:
            continue
        leads = each.kind != each.KEYWORD_ONLY and not by_keyword
        if name in needed:
            (by_position if leads else by_keyword).append(name)
        elif unnamed and leads and (each.default is each.empty or not by_position):
            by_position.append(name if name in offered and len(taken) > 1 else unnamed.pop(0))
        elif name in offered:
            by_keyword.append(name)
        elif each.default is each.empty:
            others = f", and may name any of {', '.join(offered)}" if offered else ""
            raise SettingError(
                f"{usage}{others}; nothing would be passed for its {name!r}. Give that a "
                "default, which makes it a setting, or leave it out."
            )
        elif setting := setting_for(name, each.default, each.annotation in (float, "float")):
            settings[name] = setting
            by_keyword.append(name)
    if unnamed and not any(each.kind == each.VAR_POSITIONAL for each in taken.values()):
        raise SettingError(f"{usage}; it takes no {unnamed[0]}. Add that to its arguments.")
    return Call(role, function, (*by_position, *unnamed), tuple(by_keyword)), settings


def _innermost(function: Any) -> Any:
    return _innermost(function.func) if hasattr(function, "func") else function


def setting_for(name: str, default: Any, fractional: bool = False) -> "Parameter | None":
    """Declare a setting with a slider around its default, unless no control would suit it."""
    default = default.item() if isinstance(default, np.generic) else default
    if isinstance(default, param.Parameter):
        return copy.copy(default)
    if isinstance(default, bool):
        return param.Boolean(default, label=name)
    if isinstance(default, str):
        return param.String(default, label=name)
    if isinstance(default, int) and not fractional:
        ends = 1 if default > 0 else 3 * default, max(10, 4 * abs(default))
        return param.Integer(default, softbounds=ends, label=name)
    if isinstance(default, int | float) and np.isfinite(default):
        return param.Number(float(default), softbounds=_around(default), label=name)
    return None


def _around(value: float) -> tuple[float, float]:
    if value <= 0:
        return 3 * value or -1, -3 * value or 1
    if value < 1:  # it may well be a probability
        return (0, 1) if value > 0.1 else (value / 10, value * 10)
    return value / 10, value * 10


class KeywordSettings(Settings):
    """Settings that were read from a function's keywords."""

    def __setattr__(self, name: str, value: Any) -> None:
        whole = isinstance(value, float) and isinstance(self.declared().get(name), param.Integer)
        if whole and not value.is_integer():
            default = self.declared()[name].default
            raise SettingError(
                f"{name} must be a whole number, since its default is one; got {value}. To allow "
                f"fractions, write {name}={default}.0 where the default is given."
            )
        super().__setattr__(name, value)

    @classmethod
    def _takes_attributes(cls) -> bool:
        return False


def new_class(name: str, base: type, /, **body: Any) -> Any:
    """Define a class as the user's own would be, so that it travels to workers whole."""
    return type(base)(name, (base,), {"__module__": "__main__"} | body)
