"""Check one value against a declared parameter, with errors that a person can act on."""

import contextlib
import difflib
import math
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, TypeAlias

import numpy as np
import param
from numpy.typing import ArrayLike

from samplescope.arrays import Array
from samplescope.errors import SettingError
from samplescope.settings.scales import Scale

Parameter: TypeAlias = "param.Parameter[Any]"


class CustomParameter(param.Selector[Any]):
    """A parameter whose values are objects, with a plain form for files and links.

    It is a selector so that `pn.Param` gives it a menu, but `decode` alone checks its values.
    """

    __slots__ = ()

    read_file: ClassVar[Any] = None
    """The function with which the command makes a value of a file's name, if it can."""

    unset: ClassVar[str] = ""
    """What None means, in words for a control. Without them None is no valid value."""

    def allowed(self) -> str:
        """Describe the valid values, to follow "must be"."""
        raise NotImplementedError

    def offered(self) -> list[str]:
        """Return the values that can be chosen by name."""
        return []

    def decode(self, value: Any) -> Any:
        """Return the object meant by `value`, or None when there is none."""
        raise NotImplementedError

    def encode(self, value: Any) -> Any:
        """Return JSON-ready data from which `decode` rebuilds `value`."""
        raise NotImplementedError

    def classes(self) -> Mapping[str, type[Any]]:
        """Return the class of each name that has settings of its own."""
        return {}

    def as_python(self, value: Any) -> str:
        """Return code that makes a value again."""
        return repr(self.encode(value))

    def current(self, otherwise: Any) -> Any:
        """Return the value, if the parameter is an object's and not a class's."""
        is_own = isinstance(self.owner, param.Parameterized)
        return getattr(self.owner, str(self.name)) if is_own else otherwise

    def get_range(self) -> dict[str, Any]:
        names: dict[str, Any] = {name: name for name in self.offered()}
        value = self.current(self.default)
        return names | {getattr(value, "name", None) or str(value): value}

    def _validate(self, value: Any) -> None:
        pass

    def _validate_value(self, value: Any, allow_None: bool | None = None) -> None:
        pass

    def _update_state(self) -> None:
        pass


def allowed(parameter: Parameter) -> str:
    """Describe the valid values of `parameter`, to follow "must be"."""
    if isinstance(parameter, CustomParameter):
        return parameter.allowed() + (", or auto" if parameter.unset else "")
    if isinstance(parameter, param.Boolean):
        return "true or false"
    if isinstance(parameter, param.Selector):
        lead = "any" if isinstance(parameter, param.ListSelector) else "one"
        return f"{lead} of {', '.join(map(str, parameter.objects))}"
    if isinstance(parameter, param.Number):
        kind = "a whole number" if isinstance(parameter, param.Integer) else "a number"
        low, high = parameter.bounds or (None, None)
        start = "" if low is None else f" from {low:,.12g}"
        end = "" if high is None else f" to {high:,.12g}"
        if isinstance(parameter, Scale) and parameter.is_percent:
            end += ", or a percentage such as 30%"
        return (
            kind + start + end + (f", or {unset_word(parameter)}" if parameter.allow_None else "")
        )
    return f"a {type(parameter).__name__.lower()}"


def unset_word(parameter: Parameter) -> str:
    """Return what a number's None is called. "auto" is always understood."""
    return parameter.unset if isinstance(parameter, Scale) else "auto"


def validated(name: str, parameter: Parameter, value: Any) -> Any:
    """Return `value` in the parameter's own type, or raise a `SettingError` naming its range."""
    automatic = value is None or (
        isinstance(value, str) and value in ("auto", unset_word(parameter))
    )
    optional = parameter.unset if isinstance(parameter, CustomParameter) else parameter.allow_None
    if automatic and optional:
        return None
    accepted = _accept(parameter, value)
    if accepted is None:
        raise SettingError(f"{name} must be {allowed(parameter)}; got {short_repr(value)}.")
    return accepted


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """Check an argument that is not declared as a parameter."""
    return int(validated(name, param.Integer(low, bounds=(low, high)), value))


def number(name: str, value: Any, low: float | None = None, high: float | None = None) -> float:
    """Check an argument that is not declared as a parameter."""
    return float(validated(name, param.Number(low or 0, bounds=(low, high)), value))


def sample_sizes(n: ArrayLike) -> Array:
    """Check the n at which a theory curve is wanted."""
    sizes = np.ravel(n)
    if sizes.dtype.kind not in "iuf" or not (np.isfinite(sizes) & (sizes > 0)).all():
        raise SettingError(f"n must be one or more positive numbers; got {short_repr(n)}.")
    return sizes.astype(float)


def short_repr(value: Any) -> str:
    """Show a value in a message, cut short if it is long."""
    text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= 60 else text[:59] + "…"


def unknown_setting(name: str, known: Iterable[str]) -> SettingError:
    """Build the error for a misspelt setting."""
    names = list(known)
    close = difflib.get_close_matches(name, names, n=1)
    hint = f"Did you mean {close[0]!r}?" if close else f"The settings are: {', '.join(names)}."
    return SettingError(f"There is no setting {short_repr(name)}. {hint if names else ''}".strip())


def _accept(parameter: Parameter, value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(parameter, CustomParameter):
        return parameter.decode(value)
    if isinstance(parameter, param.Boolean):
        return value if isinstance(value, bool) else None
    if isinstance(parameter, param.ListSelector):
        valid = isinstance(value, list | tuple) and all(v in parameter.objects for v in value)
        return list(dict.fromkeys(value)) if valid else None
    if isinstance(parameter, param.Selector):
        return value if np.isscalar(value) and value in parameter.objects else None
    if isinstance(parameter, param.Number):
        return _accept_number(parameter, value)
    if isinstance(parameter, param.String):
        return value if isinstance(value, str) else None
    return value


def _accept_number(parameter: "param.Number[Any]", value: Any) -> float | None:
    if isinstance(value, str) and value.endswith("%"):
        with contextlib.suppress(ValueError):
            value = float(f"{float(value[:-1].replace('−', '-')) / 100:.15g}")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    low, high = parameter.bounds or (None, None)
    if (low is not None and value < low) or (high is not None and value > high):
        return None
    if not math.isfinite(value):
        return None
    if isinstance(parameter, param.Integer):
        return math.floor(value) if value == math.floor(value) else None
    return float(value)
