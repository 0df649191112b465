"""Split the text of a BIF file into tokens that know their lines."""

import re
from dataclasses import dataclass

from samplescope.errors import FileError
from samplescope.settings.validation import short_repr

_TOKEN = re.compile(
    r"""(?P<skip> [\s,]+ | //[^\n]* | /\*.*?\*/ )
      | "(?P<quoted> [^"\n]* )"
      | (?P<mark> [{}()\[\];|] )
      | (?P<word> (?: [^\s,{}()\[\];|"/] | /(?![/*]) )+ )""",
    re.VERBOSE | re.DOTALL,
)
# A state such as (0, 18] or [-inf,2.5), as pandas and R name bins.
_END = r"\s*[-+]?(?:[\d.]+(?:e[-+]?\d+)?|inf(?:inity)?)\s*"
_INTERVAL = re.compile(rf"[\s,]*([(\[]{_END},{_END}[)\]])", re.IGNORECASE)
# A property ends at a semicolon or, in files that leave it out, with its line.
_PROPERTY = re.compile(r'(?:"[^"]*"|[^;"\n}])*;?')


class BifError(FileError):
    """A BIF file that cannot be read."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(line, problem)

    def __str__(self) -> str:
        return "Line {}: {}".format(*self.args)


@dataclass(frozen=True)
class Token:
    """A name, a number or a punctuation mark."""

    text: str
    line: int
    is_mark: bool


class Tokens:
    """Reads tokens one at a time. Commas count as spaces, since dialects disagree on them."""

    def __init__(self, text: str) -> None:
        self._text = re.sub(r"\r\n?", "\n", text)
        self._at, self.line = 0, 1
        self.properties: list[str] = []
        """The text of the properties passed so far, in lower case and with single spaces."""

    def next_or_none(self) -> Token | None:
        """Return the next token, or None at the end of the file."""
        while self._at < len(self._text):
            found = _TOKEN.match(self._text, self._at)
            if found is None:
                raise BifError(self.line, "a quotation or a comment is never closed.")
            self._advance(found)
            if found.lastgroup != "skip":
                return Token(found[str(found.lastgroup)], self.line, found.lastgroup == "mark")
        return None

    def next(self) -> Token:
        """Return the next token of a block that is still open."""
        if (token := self.next_or_none()) is None:
            raise BifError(self.line, "the file ends in the middle of a block. Was it cut short?")
        return token

    def expect(self, text: str) -> None:
        """Read a token that must be `text`."""
        if (token := self.next()).text.lower() != text:
            raise unexpected(token, repr(text))

    def words_until(self, end: str, ignoring: str = "") -> list[Token]:
        """Read names or numbers up to the mark `end`."""
        words = []
        while not ((token := self.next()).is_mark and token.text == end):
            if not token.is_mark:
                words.append(token)
            elif token.text != ignoring:
                raise unexpected(token, repr(end))
        return words

    def states_until(self, end: str) -> list[str]:
        """Read the names of states up to the mark `end`. An interval needs no quotes."""
        states = []
        while True:
            if found := _INTERVAL.match(self._text, self._at):
                self._advance(found)
                states.append(found[1])
            elif not (token := self.next()).is_mark:
                states.append(token.text)
            elif token.text == end:
                return states
            else:
                raise BifError(
                    token.line,
                    f"expected {end!r}, but found {token.text!r}. "
                    "If that is part of a state's name, put the name in quotes.",
                )

    def statement(self) -> Token | None:
        """Return the first token of a block's next statement but a property; None at its end."""
        while True:
            token = self.next()
            if token.is_mark and token.text == "}":
                return None
            if token.text.lower() == "property":
                found = _PROPERTY.match(self._text, self._at)
                assert found is not None
                self.properties.append(" ".join(found[0].lower().strip("; ").split()))
                self._advance(found)
            elif token.text != ";":
                return token

    def _advance(self, found: re.Match[str]) -> None:
        self.line += found[0].count("\n")
        self._at = found.end()


def unexpected(token: Token, wanted: str) -> BifError:
    """Build the error for a token out of place."""
    return BifError(token.line, f"expected {wanted}, but found {short_repr(token.text)}.")
