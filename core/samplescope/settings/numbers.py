"""A setting whose value is a vector or a matrix."""

import re
from typing import Any

import numpy as np

from samplescope.arrays import Array
from samplescope.errors import SettingError
from samplescope.settings.validation import CustomParameter, short_repr


class Numbers(CustomParameter):
    """An array, or None. It is held as tuples, and written as in "1,2;3,4".

    Its shape fixes the settings that `axes` names. A subclass may add rules in `refine`.
    """

    __slots__ = ("axes",)

    unset = "None"

    def __init__(self, *axes: str, label: str, doc: str) -> None:
        self.axes = axes
        super().__init__(default=None, label=label, doc=doc)

    def allowed(self) -> str:
        if len(self.axes) == 1:
            return "a list of finite numbers with points for decimals, as in 0.7, 0.3 or 1/3, 2/3"
        return "a matrix of finite numbers in rows of equal length, as in 2, 0.5; 0.5, 3"

    def decode(self, value: Any) -> Any:
        try:
            array = np.array(_rows(value) if isinstance(value, str) else value, ndmin=2)
            array = array.astype(float, casting="same_kind")
        except (TypeError, ValueError, ZeroDivisionError):
            return None
        is_vector = len(self.axes) == 1
        if array.ndim > 2 or not array.size or not np.isfinite(array).all():
            return None
        if is_vector and min(array.shape) > 1:
            return None
        rows = self.refine(array.ravel() if is_vector else array).tolist()
        return tuple(rows if is_vector else map(tuple, rows))

    def refine(self, array: Array) -> Array:
        """Return the array to keep, or raise `refusal`."""
        return array

    def refusal(self, rule: str, found: object) -> SettingError:
        """Build the error for an array that breaks a rule."""
        found = found if isinstance(found, str) else short_repr(found)
        return SettingError(f"{self.name} must {rule}; got {found}.")

    def encode(self, value: Any) -> str:
        rows = np.atleast_2d(value).tolist()
        return ";".join(",".join(repr(cell).removesuffix(".0") for cell in row) for row in rows)

    def as_python(self, value: Any) -> str:
        return repr(np.array(value).tolist())

    def sizes(self, value: Any) -> dict[str, int]:
        """Return the settings that a value's shape fixes."""
        if value is None:
            return {}
        shape = [len(value)] if len(self.axes) == 1 else [len(value), len(value[0])]
        return dict(zip(self.axes, shape, strict=True))


def _rows(text: str) -> list[list[float]]:
    """Read rows as they are typed, or as Python prints them."""
    lines = re.split(r"[;\n]|\],?\s*\[", text.replace("−", "-").strip("[];\r\n "))
    # Decimal commas, as in "0,7, 0,3" and "0,7 0,3", are faults, and not twice as many numbers.
    if any(re.search(r"\d,\d", line) and ", " in line for line in lines):
        raise ValueError(text)
    return [list(map(_number, line.split("," if "," in line else None))) for line in lines]


def _number(text: str) -> float:
    above, slash, below = re.sub("%$", "/100", text.strip()).partition("/")
    return float(above) / (float(below) if slash else 1)
