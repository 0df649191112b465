"""What the text of one cell means."""

import re
import unicodedata
from collections.abc import Iterable

MISSING = frozenset(
    {"", ".", "..", "?", "-", "--", "–", "—", "−", "…", "...", "\\n"}
    | {"na", "n/a", "n.a.", "#n/a", "#na", "#nv", "<na>", "nan", "-nan", "nat", "null", "#null!"}
)
# Among words these are answers; among numbers they can only be gaps.
_MISSING_AMONG_NUMBERS = frozenset({"none", "missing", "na", "nan", "nat"})
_NAMES_THAT_LOOK_MISSING = ("Na", "Nan", "Nat")
DECIMAL_MARKS = (".", ",")

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
_TO_ASCII = str.maketrans("−–‐‑－’．０１２３４５６７８９", "-----'.0123456789")
_INFINITY = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)
_DECORATION = "%$€£¥<>≤≥~()- "


def _numeral_pattern(mark: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{group} '])\d{{3}}(?:(?P=gap)\d{{3}})*"
    lakhs = rf"[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    digits = rf"(?:\d+|{grouped}|{lakhs})(?:[{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"[+-]?(?:{digits})(?:[eE][+-]?\d+)?", re.ASCII)


_NUMERAL = {".": _numeral_pattern(".", ","), ",": _numeral_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def clean(text: str) -> str:
    """Remove the differences that a person cannot see."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def folded(text: str) -> str:
    return clean(text).casefold()


def is_missing(text: str) -> bool:
    return text.casefold() in MISSING and text not in _NAMES_THAT_LOOK_MISSING


def is_gap_among_numbers(text: str) -> bool:
    return text.casefold() in _MISSING_AMONG_NUMBERS


def parse_number(text: str, mark: str) -> float | None:
    """The value of clean `text` when `mark` is the decimal mark, or None when it has none."""
    if not text.isascii():
        text = text.translate(_TO_ASCII)
    if _NUMERAL[mark].fullmatch(text):
        return float(text.translate(_TO_PYTHON[mark]))
    return float(text) if text.isascii() and _INFINITY.fullmatch(text) else None


def is_numeral(text: str) -> bool:
    """Whether `text` is meant as a number, even one like "12%" or "<5" that has no one value."""
    bare = text.strip(_DECORATION)
    return parse_number(bare, ".") is not None or parse_number(bare, ",") is not None


def is_word(text: str) -> bool:
    return not is_missing(text) and not is_numeral(text)


def proven_mark(text: str) -> str | None:
    """The decimal mark that `text` proves: "1,5" proves the comma, "1,234" proves nothing."""
    fitting = [mark for mark in DECIMAL_MARKS if parse_number(text, mark) is not None]
    return fitting[0] if len(fitting) == 1 else None


def proven_marks(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(None, map(proven_mark, texts)))


def number_label(value: float) -> str:
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)


def is_long_identifier(text: str) -> bool:
    """Whether `text` has more digits than a float can tell apart."""
    return len(text) > 15 and text.isdigit()
