"""Read a formula in R's notation, such as `y ~ x + I(x^2) + x:group`.

formulaic expands the operators into terms, and is asked for nothing else: it would run a term as
Python. It never even sees a column's name, for which a stand-in is put first.
"""

import ast
import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from samplescope.errors import SettingError
from samplescope.families.regression.pilot.expression import (
    FUNCTIONS,
    Column,
    Expression,
    columns_in,
    from_syntax,
)
from samplescope.settings.validation import short_repr
from samplescope.tables import Table, TableError

MAX_LENGTH = 5000
MAX_EXPANSION = 20_000
AS_LEVELS = ("C", "factor", "as.factor")
EXAMPLE = "y ~ x + I(x^2) + log(z) + x:group"
_BASE_LEVEL = 'To set one level against the rest, write I(arm == "drug").'
_HINTS = {
    "|": "There are no random effects: rows are taken to be independent.",
    ",": f"A function takes one argument, and a name with commas goes in backticks. {_BASE_LEVEL}",
    "relevel": _BASE_LEVEL,
    "offset": "There are no offsets. The nearest is a term of its own, such as log(exposure).",
}
_TOKEN = re.compile(
    r"""\s*(?:
        `(?P<quoted>[^`]+)` | ["“](?P<text>[^"”]*)["”] | '(?P<also_text>[^']*)'
        | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?!\w)
        | (?P<name>\w[\w.]*)(?P<called>\s*\()?
        | (?P<sign>[<>=!]=|[-−+*/^:()<>~.])
        | (?P<other>\S)
    )""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Piece:
    """A term, or one of the things that an interaction multiplies."""

    name: str
    expression: Expression
    as_levels: bool = False
    """Whether it is a column in C()."""

    @classmethod
    def column(cls, name: str) -> "Piece":
        """Return a column as it stands."""
        return cls(name, Column(name))


@dataclass(frozen=True)
class Formula:
    """A response, if the formula names one, and its terms in R's order."""

    response: Piece | None
    terms: Sequence[Sequence[Piece]]
    intercept: bool = True

    @property
    def columns(self) -> list[str]:
        """The columns that the terms read."""
        pieces = (piece for term in self.terms for piece in term)
        return list(dict.fromkeys(name for p in pieces for name in columns_in(p.expression)))


def read_formula(text: object, table: Table, taken: Collection[str]) -> Formula:
    """Read a formula. A dot stands for every column but the response and those that are taken."""
    if not isinstance(text, str) or not 0 < len(text.strip()) <= MAX_LENGTH:
        raise SettingError(
            f"A formula is text of at most {MAX_LENGTH:,} characters, such as {EXAMPLE}; got "
            f"{short_repr(text)}."
        )
    from formulaic.errors import FormulaicError  # which takes half a second to import

    reader = _Reader(table)
    left, _, right = reader.disguised(text).rpartition("~")
    try:
        response = reader.response(left) if left.strip() else None
        used = {*taken, *(columns_in(response.expression) if response else ())}
        return Formula(response, *reader.terms(right, [c for c in table.columns if c not in used]))
    except (FormulaicError, SyntaxError, OverflowError, RecursionError, MemoryError):
        raise SettingError(
            f"Cannot read the formula {short_repr(text)}. Check its brackets, join its terms with "
            f"+, and put arithmetic inside I(), as in {EXAMPLE}. A name with spaces or signs goes "
            "in backticks: `body mass`."
        ) from None


class _Reader:
    """Keeps the stand-ins of one formula's columns and quoted levels."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._stand_ins: dict[Column | str, str] = {}

    def disguised(self, text: str) -> str:
        """Return the formula with nothing in it but stand-ins, numbers, signs and our functions."""
        return " ".join(map(self._word, _TOKEN.finditer(text))).replace("* *", "**")

    def response(self, code: str) -> Piece:
        """Read the left side."""
        if isinstance(sum_ := ast.parse(code.strip(), mode="eval").body, ast.BinOp) and isinstance(
            sum_.op, ast.Add
        ):
            raise SettingError(
                "A formula has one response. For a sum, write I(a + b). For several responses, "
                "name them apart from the formula, and begin that with ~."
            )
        return self._piece(code)

    def terms(self, code: str, others: list[str]) -> tuple[list[list[Piece]], bool]:
        """Read the right side, and say whether it has an intercept."""
        from formulaic.parser import DefaultFormulaParser

        if not code.strip():
            raise SyntaxError
        parser = DefaultFormulaParser(feature_flags=set())
        dot = [self._stand_in(Column(name)) for name in others] if "." in code.split() else []
        context = {"__formulaic_variables_available__": dot}
        self._count_terms(parser.get_ast(code, context=context), len(dot))
        found = [[f.expr for f in t.factors] for t in parser.get_terms(code, context=context).root]
        # As in R, an interaction's pieces stand in the order of their first mention.
        mentioned = [str(token) for token in parser.get_tokens(code, context=context)]
        used = dict.fromkeys(piece for term in found for piece in term)
        order = [each for each in dict.fromkeys([*mentioned, *used]) if each in used]
        pieces = {each: self._piece(each) for each in order if each != "1"}
        terms = [[pieces[p] for p in sorted(term, key=order.index) if p != "1"] for term in found]
        return sorted(filter(None, terms), key=len), [] in terms

    def _word(self, token: re.Match[str]) -> str:
        if hint := _HINTS.get(token["other"] or (token["name"] if token["called"] else "")):
            raise SettingError(f"A formula cannot hold {token['other'] or token['name']!r}. {hint}")
        if other := token["other"]:
            raise SettingError(
                f"A formula cannot hold {other!r}. If that is part of a column's name, put the "
                "name in backticks: `body mass (kg)`."
            )
        if token["called"]:
            if token["name"] not in (*FUNCTIONS, *AS_LEVELS):
                raise SettingError(
                    f"A formula has no function {short_repr(token['name'])}. It has "
                    f"{', '.join(FUNCTIONS)} and C, with no prefix. Arithmetic goes inside I(), as "
                    "in I(x^2) or I((x - 50) / 10). A name with brackets goes in backticks."
                )
            return "C(" if token["name"] in AS_LEVELS else f"{token['name']}("
        if name := token["quoted"] or token["name"]:
            try:
                return self._stand_in(Column(self._table.resolve(name)))
            except TableError as error:
                spaced = any(name in column.split() for column in self._table.columns)
                hint = " In a formula, a name with spaces goes in backticks: `body mass`." * spaced
                raise TableError(f"{error}{hint}") from None
        if sign := token["sign"] or token["number"]:
            return sign.replace("^", "**").replace("−", "-")
        return self._stand_in(token["text"] or token["also_text"] or "")

    def _stand_in(self, meaning: Column | str) -> str:
        return self._stand_ins.setdefault(meaning, f"_{len(self._stand_ins)}_")

    def _piece(self, code: str) -> Piece:
        meanings = {stand_in: meaning for meaning, stand_in in self._stand_ins.items()}
        node = ast.parse(code.strip(), mode="eval").body
        name = re.sub(
            r"_\d+_",
            lambda m: each.name if isinstance(each := meanings[m[0]], Column) else f'"{each}"',
            ast.unparse(node).replace(" ** ", "^").replace(" / ", "/"),
        )
        match node:
            case ast.Call(func=ast.Name(id="C"), args=[ast.Name() as column], keywords=[]):
                piece = Piece(name, from_syntax(column, meanings), as_levels=True)
            case _:
                piece = Piece(name, from_syntax(node, meanings))
        if not any(columns_in(piece.expression)):
            raise SyntaxError
        return piece

    def _count_terms(self, node: Any, dot: int) -> float:
        """Return the most terms that a part expands to, and refuse one that would take for ever."""
        if not hasattr(node, "operator"):
            return 1
        sizes = []
        for operand in node.args:
            sizes.append(self._count_terms(operand, dot))
        match node.operator.symbol:
            case ".":
                count: float = dot
            case "**":
                power = str(node.args[1]) if str(node.args[1]).isdigit() else "2"
                if not hasattr(base := node.args[0], "operator"):
                    name = self._piece(str(base)).name
                    raise SettingError(
                        f"In R's notation {name}^{power} is just {name}. For a power, write "
                        f"I({name}^{power})."
                    )
                count = float(max(sizes[0], 2)) ** min(int(power), 20)
            case ":":
                count = math.prod(sizes)
            case "*":
                count = math.prod(sizes) + sum(sizes)
            case _:
                count = sum(sizes)
        if count > MAX_EXPANSION:
            raise SettingError("The formula expands into too many terms. Use fewer interactions.")
        return count
