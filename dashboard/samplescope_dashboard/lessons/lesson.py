"""Read a lesson: a title, then sections such as Question, Preset and Explanation."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl

from samplescope.decoding import decode
from samplescope.errors import FileError, SampleScopeError
from samplescope.settings.validation import short_repr

BUILT_IN = Path(__file__).parent / "builtin"
MAX_BYTES = 100_000
SECTIONS = ("question", "predict", "preset", "try", "stops", "explanation")
REQUIRED = ("question", "preset", "explanation")
_BOX = r"[^\S\n]*(?:[-*+]|\w{1,2}[.)])?[^\S\n]*\[ *([xX]?) *\](?!\()"
# A tick box after any bullet or number, and its text, which may go on in indented lines.
_CHOICE = re.compile(rf"^{_BOX}[^\S\n]*(\S.*(?:\n(?!{_BOX})[ \t]+\S.*)*)", re.MULTILINE)


@dataclass(frozen=True)
class Lesson:
    """A lesson's Markdown, by section."""

    title: str
    question: str
    prompt: str
    choices: Sequence[str]
    correct: Sequence[str]
    preset: Mapping[str, str]
    """The keys of a page's link."""

    task: str
    explanation: str
    stops: Mapping[str, str]
    """For a published copy: the values of some controls, with commas between them."""

    @property
    def asks(self) -> bool:
        """Whether there is something to predict."""
        return bool(self.prompt or self.choices)


def lesson_files(own: Path | None) -> dict[str, Path]:
    """Return the lessons by name: a lecturer's first, which replace built-in ones of their name."""
    files: dict[str, Path] = {}
    for folder in filter(None, [own, BUILT_IN]):
        for path in sorted(folder.glob("*"), key=_order):
            is_lesson = path.suffix.lower() in (".md", ".txt") and path.stem.lower() != "readme"
            if is_lesson and not path.name.startswith("."):
                # The number in front only sets the order, so links survive a change of it.
                name = re.sub(r"^\d+[-_ .]+(?=.)", "", path.stem)
                taken = name in files and files[name].parent == folder
                files.setdefault(path.name if taken else name, path)
    return files


def _order(path: Path) -> tuple[float, str]:
    number = re.match(r"\d+", path.name)
    return int(number[0]) if number else float("inf"), path.name


def read_lesson(path: Path) -> Lesson:
    """Read one file, or raise a `FileError` that says how to mend it."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise FileError(f"It is larger than {MAX_BYTES // 1000} kB. Split it.")
        return _parse("\n".join(decode(path.read_bytes())[0].splitlines()))
    except OSError as error:
        raise FileError(f"Cannot read {path.name}: {error.strerror}.") from None
    except SampleScopeError as error:
        raise FileError(f"{path.name}: {error}") from None


def _parse(text: str) -> Lesson:
    top, *parts = re.split(r"^ *##(?!#)(.*)$", text, flags=re.MULTILINE)
    if not (title := re.search(r"^ *#(.*\S)", top, re.MULTILINE)):
        raise FileError("It has no title. Start it with a line such as: # Why n grows")
    sections = dict.fromkeys(SECTIONS, "")
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        name = heading.strip(" \t:#\xa0").lower()
        if name not in SECTIONS or sections[name]:
            raise FileError(
                f"The section {short_repr(heading.strip())} is unknown or repeated. Use each of "
                f"{', '.join(map(str.title, SECTIONS))} once, and ### for headings within them."
            )
        sections[name] = body.strip()
    if absent := [name for name in REQUIRED if not sections[name]]:
        raise FileError(f"It has no {absent[0]}. Add one under a line: ## {absent[0].title()}")
    boxes = _CHOICE.finditer(sections["predict"])
    choices = [(box[1], " ".join(box[2].split())) for box in boxes]
    return Lesson(
        title[1].strip(),
        f"{top[title.end() :].strip()}\n\n{sections['question']}".strip(),
        _CHOICE.sub("", sections["predict"]).strip(),
        list(dict.fromkeys(choice for _, choice in choices)),
        list(dict.fromkeys(choice for mark, choice in choices if mark)),
        _preset(sections["preset"]),
        sections["try"],
        sections["explanation"],
        _preset(sections["stops"]),
    )


def _preset(text: str) -> dict[str, str]:
    """Read a pasted link, or lines of key=value."""
    lines = [line.strip().strip("`<>") for line in text.splitlines() if not line.startswith("```")]
    queries = [line.partition("?")[2] if "://" in line or "?" in line else line for line in lines]
    pairs = parse_qsl("&".join(queries), keep_blank_values=True)
    return {key.strip(): value.strip() for key, value in pairs}
