"""Which settings and numbers a lesson's words speak of."""

import re
from collections.abc import Iterator

from samplescope.settings.validation import Parameter

_GAP = r"(?:[,'’ \u00a0\u202f]|\{,\}|\\,)"
_NUMBER = re.compile(
    rf"""(?<![\w.^])(?P<sign>[-−]?)(?:
        10\^\{{?(?P<power>[-−]?\d{{1,2}})
      | (?:\\frac\{{)?(?P<over>\d+)(?:/|\}}\{{)(?P<under>[1-9]\d*)
      | (?P<grouped>[1-9]\d{{0,2}}(?:{_GAP}\d{{3}})+)(?!\d)
      | (?P<plain>(?:(?<!,)\d+,\d+(?!,?\d)|\d*\.?\d+)(?:e-?\d{{1,2}})?)
    )(?P<unit>\ ?\\?%|k\b|\ million)?""",
    re.VERBOSE,
)
_POWERS = {"%": -2, "k": 3, "million": 6}


def says(text: str, words: str) -> bool:
    """Whether a text has these words. The case of a single letter matters."""
    pattern = r"\s+".join(map(re.escape, words.split()))
    flags = re.IGNORECASE if len(words) > 1 else re.NOFLAG
    return bool(words and re.search(rf"(?<![\w'’])(var)?{pattern}(?!\w)", text, flags))


def speaks_of(text: str, setting: Parameter) -> bool:
    """Whether a text has a setting's name, or the last or the longest word of its label."""
    words = str(setting.label).partition(" (")[0].split() or [""]
    return any(says(text, each) for each in (str(setting.name), words[-1], max(words, key=len)))


def numbers_in(text: str) -> Iterator[float]:
    """Yield the numbers, written as 1,000, 2 000, 0,5, 5k, 80%, 1/8 or 10^3."""
    for found in _NUMBER.finditer(text):
        if found["power"]:
            size = 10.0 ** int(found["power"].replace("−", "-"))
        elif found["over"]:
            size = int(found["over"]) / int(found["under"])
        else:
            size = float(
                re.sub(r"\D", "", found["grouped"] or "") or found["plain"].replace(",", ".")
            )
        size *= 10.0 ** _POWERS.get((found["unit"] or "").strip(" \\"), 0)
        yield float(f"{found['sign'] and '-'}{size:.12g}")
