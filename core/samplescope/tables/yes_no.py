"""Which of two labels is the event, such as "died", and which its absence."""

import re

_YES = re.compile(
    r"yes|y|true|t|ja|oui|s[ií]|case|pos(itive)?|\+|present|success|pass(ed)?|dead|died|death"
)
_NO = re.compile(r"(no|not|non|none|never|without)\b.*|.*\bfree|n|f|false|nein|absent|neg(ative)?")
_NEGATIONS = ("un", "non", "non-", "in", "im", "dis", "a")


def place_of_yes(first: str, second: str) -> int:
    """Return 0 if the first label sounds more like a yes than the second, and otherwise 1."""
    first, second = first.casefold(), second.casefold()
    return int(_sounds_like_yes(second, first) >= _sounds_like_yes(first, second))


def _sounds_like_yes(word: str, other: str) -> int:
    """Return 1 for "yes", −1 for "no" or for the other word's negation, and otherwise 0."""
    if _NO.fullmatch(word.replace("_", " ")) or word in (start + other for start in _NEGATIONS):
        return -1
    return int(bool(_YES.fullmatch(word)))
