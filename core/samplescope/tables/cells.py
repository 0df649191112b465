"""What the text of one cell means."""

import re
import unicodedata
from collections.abc import Sequence

MISSING = frozenset(
    {"", ".", "..", "?", "-", "--", "–", "—", "−", "…", "...", "\\n"}
    | {"na", "n/a", "n.a.", "#n/a", "#na", "#nv", "<na>", "nan", "-nan", "nat", "null", "#null!"}
    | {f".{letter}" for letter in "abcdefghijklmnopqrstuvwxyz_"}  # Stata's and SAS's
)
_MISSING_AMONG_NUMBERS = ("none", "missing", "na", "nan", "nat")  # among words they are answers
_NAMES_THAT_LOOK_MISSING = ("Na", "Nan", "Nat")
DECIMAL_MARKS = (".", ",")

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
_TO_ASCII = str.maketrans("−–‐‑－’．０１２３４５６７８９", "-----'.0123456789")
_INFINITY = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)
DURATION = re.compile(r"(?:(-?\d+) days?,? \+?)?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)", re.ASCII)
_DECORATION = "%$€£¥₹₩₽<>≤≥=~()- "
_UNIT = re.compile(r"[%$€£¥₹₩₽]")
_LIMIT = r"(?:[lu]?lo[dqr]|[lu]?lq|m?[dr]l|pql|(?:the )?(?:detection )?limit(?: of detection)?)"
_NOT_FOUND = r"n[./ ]?d\.?|n\.n\.|b(?:dl|lq|ql|loq)|(?:not |non-?|un)detect(?:ed)?"
_AMOUNT = r"[-−$€£]?[\d.,][\d.,' e+-]*?(?: ?[%$€£])?"


def _censored_pattern(signs: str, words: str) -> re.Pattern[str]:
    """Match a sign or a word, with or without a limit: <5, ND, ND (5), <LOD, <5 U."""
    mark = rf"(?:{words})(?: ?(?:{signs}))?|(?:{signs})(?: ?{_LIMIT})?"
    return re.compile(rf"(?:{mark})(?: ?\(?(?:{signs})? ?({_AMOUNT})\)?(?: ?uj?)?)?", re.IGNORECASE)


_CENSORED = [
    (-1, _censored_pattern("[<≤＜]=?|below|less than|lt(?= ?[\\d.])", _NOT_FOUND)),
    (-1, re.compile(rf"({_AMOUNT}) ?UJ?")),  # a laboratory's qualifier for "undetected"
    (1, _censored_pattern("[>≥＞]=?|above|greater than|gt(?= ?[\\d.])", "a(?:lq|ql|loq)")),
]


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
    return " ".join(text.replace("_x000D_", " ").split())  # Excel's code for a line break


def folded(text: str) -> str:
    return clean(text).casefold()


def is_missing(text: str) -> bool:
    return text.casefold() in MISSING and text not in _NAMES_THAT_LOOK_MISSING


def is_gap_among_numbers(text: str) -> bool:
    return is_missing(text) or text.casefold() in _MISSING_AMONG_NUMBERS


def is_placeholder(text: str) -> bool:
    """Whether `text` can stand among numbers without being one, as "NA" and "ND" can."""
    return is_gap_among_numbers(text) or (split_bound(text)[0] != 0 and not is_numeral(text))


def split_bound(text: str) -> tuple[int, str]:
    """Return the side of a censored value, −1 or 1, and its limit: "<5" gives (−1, "5").

    "ND" gives (−1, ""), and any other text (0, text).
    """
    for side, pattern in _CENSORED:
        if found := pattern.fullmatch(text):
            return side, found[1] or ""
    return 0, text


def split_unit(text: str) -> tuple[str, str]:
    """Return any currency or percent sign, and the rest."""
    if not (unit := _UNIT.search(text)):
        return "", text
    return unit[0], re.sub(r"^([-−]) ", r"\1", clean(text.replace(unit[0], "", 1)))


def with_minus_first(text: str) -> str:
    """Rewrite an accountant's (5) or 5- as -5."""
    return re.sub(r"^\( ?(.+?) ?\)$|^(.+)-$", r"-\1\2", text)


def parse_number(text: str, mark: str) -> float | None:
    """The value of clean `text` when `mark` is the decimal mark, or None when it has none."""
    if not text.isascii():
        text = text.translate(_TO_ASCII)
    if _NUMERAL[mark].fullmatch(text):
        return float(text.translate(_TO_PYTHON[mark]))
    if found := DURATION.fullmatch(text):
        days, hours, minutes, seconds = map(float, found.groups("0"))
        return ((24 * days + hours) * 60 + minutes) * 60 + seconds
    return float(text) if text.isascii() and _INFINITY.fullmatch(text) else None


def is_numeral(text: str) -> bool:
    """Whether `text` is meant as a number, even one like "12%" or "<5" that has no one value."""
    bare = text.strip(_DECORATION)
    return parse_number(bare, ".") is not None or parse_number(bare, ",") is not None


def is_word(text: str) -> bool:
    return not is_placeholder(text) and not is_numeral(text)


def proven_mark(text: str) -> str | None:
    """The decimal mark that `text` proves: "1,5" proves the comma, "1,234" proves nothing."""
    if (bare := text.strip(_DECORATION)).isdigit():
        return None
    fitting = [mark for mark in DECIMAL_MARKS if parse_number(bare, mark) is not None]
    return fitting[0] if len(fitting) == 1 else None


def extent(row: Sequence[str]) -> int:
    """Return the number of cells up to the last filled one."""
    return next((j for j in range(len(row), 0, -1) if row[j - 1].strip()), 0)


def number_label(value: float) -> str:
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)


def is_long_identifier(text: str) -> bool:
    """Whether `text` has more digits than a float can tell apart."""
    return len(text) > 15 and text.isdigit()
