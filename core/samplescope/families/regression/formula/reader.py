"""Read a formula in R's notation, such as `y ~ x + I(x^2) + x:group`.

formulaic parses the operators, and is asked for nothing else: it would run a term as Python. It
never even sees a column's name, for which a stand-in is put first.
"""

import ast
import functools
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from samplescope.errors import SettingError
from samplescope.families.regression.formula import expression
from samplescope.families.regression.formula.expression import ColumnName, Expression, Operation
from samplescope.families.regression.formula.terms import Formula, Piece, RandomEffects
from samplescope.settings.validation import short_repr
from samplescope.tables import Table, TableError

MAX_LENGTH = 5000
MAX_EXPANSION = 600  # more than a fit takes, since some terms may yet be taken away
AS_LEVELS = ("C", "factor", "as.factor")
EXAMPLE = "y ~ x + I(x^2) + log(z) + x:group"
MAX_DEGREE = 10
_FUNCTIONS = (*expression.FUNCTIONS, "scale", "poly", "relevel", "offset", "cbind")
_USAGE = {
    "poly": f"poly(x, 2) or poly(x, 2, raw = TRUE), with a degree from 1 to {MAX_DEGREE}",
    "relevel": 'relevel(arm, ref = "placebo")',
    "offset": "a term of its own, as in y ~ x + offset(log(years))",
    "cbind": "the response, as in cbind(successes, failures) ~ x",
}
_RANDOM_EFFECTS = (
    "Random effects are one term for one grouping column, as in y ~ day + (1 | subject) or "
    "y ~ day + (day | subject). Where groups lie within groups, name the outermost."
)
_TOKEN = re.compile(
    r"""\s*(?:
        `(?P<quoted>[^`]+)` | ["“](?P<text>[^"”]*)["”] | '(?P<also_text>[^']*)'
        | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?!\w)
        | (?P<keyword>(?:ref|degree)\s*=(?!=)|raw\s*=\s*(?:TRUE|True|T)\b)
        | (?P<name>\w[\w.]*)(?P<called>\s*\()?
        | (?P<sign>[<>=!]=|[-−+*/^:()<>~.,|])
        | (?P<other>\S)
    )""",
    re.VERBOSE,
)

Term = frozenset[str]
"""The pieces that are multiplied. The intercept has none."""


def read_formula(text: object, table: Table, others: Callable[[list[str]], list[str]]) -> Formula:
    """Read a formula. A dot stands for the `others` of the columns that it uses elsewhere."""
    if not isinstance(text, str) or not 0 < len(text.strip()) <= MAX_LENGTH:
        raise SettingError(
            f"A formula is text of at most {MAX_LENGTH:,} characters, such as {EXAMPLE}; got "
            f"{short_repr(text)}."
        )
    from formulaic.errors import FormulaicError  # which takes half a second to import

    reader = _Reader(table)
    left, _, right = reader.disguised(text).rpartition("~")
    try:
        response, counts = reader.response(left) if left.strip() else (None, ())
        right, random = reader.without_random_effects(right)
        used = [*(response.reads if response else ()), *reader.in_offsets(right)]
        used += [random.cluster] if random else []
        formula = reader.terms(right, others(used) if "." in right.split() else [])
        return replace(formula, response=response, counts=counts, random=random)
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
        self._read = expression.reader_of(table)
        self._stand_ins: dict[ColumnName | str, str] = {}
        self._bases: dict[str, str] = {}

    def disguised(self, text: str) -> str:
        """Return the formula with nothing in it but stand-ins, numbers, signs and our functions."""
        return " ".join(map(self._word, _TOKEN.finditer(text))).replace("* *", "**")

    def response(self, code: str) -> tuple[Piece, tuple[Expression, ...]]:
        """Read the left side, and the two counts of a cbind()."""
        match node := _parsed(code):
            case ast.BinOp(op=ast.Add()):
                raise SettingError(
                    "A formula has one response. For a sum, write I(a + b). For several responses, "
                    "name them apart from the formula, and begin that with ~."
                )
            case ast.Call(func=ast.Name(id="cbind"), args=[_, _] as two, keywords=[]):
                counts = tuple(map(self._expression, two))
                return _checked(Piece(self._name(node), Operation(np.add, counts))), counts
        return _checked(Piece(self._name(node), self._expression(node))), ()

    def without_random_effects(self, code: str) -> tuple[str, RandomEffects | None]:
        """Take a term such as `(day | subject)` out of the right side."""
        if "|" not in (words := code.split()):
            return code, None
        bar = words.index("|")
        depths = np.cumsum([word.endswith("(") - (word == ")") for word in words])
        start = max((i + 1 for i in range(bar) if depths[i] == 0), default=0)
        before, inside, after = words[:start], words[start + 1 : bar], words[bar + 3 :]
        cluster = self._meanings.get("".join(words[bar + 1 : bar + 2]))
        is_a_term = [words[start], *words[bar + 2 : bar + 3]] == ["(", ")"] and "|" not in after
        is_a_term &= before[-1:] in ([], ["+"]) and after[:1] in ([], ["+"], ["-"])
        if not (is_a_term and isinstance(cluster, ColumnName)):
            raise SettingError(_RANDOM_EFFECTS)
        random = RandomEffects(self.terms(" ".join(inside), []), cluster.name)
        return " ".join([*(before[:-1] or ["1"]), *after]), random

    def in_offsets(self, code: str) -> list[str]:
        """Return the columns that the right side's offsets read."""
        words = " ".join(re.findall(r"offset\(([^)]*)", code)).split()
        return [
            each.name for word in words if isinstance(each := self._meanings.get(word), ColumnName)
        ]

    def terms(self, code: str, others: list[str]) -> Formula:
        """Read the right side."""
        from formulaic.parser import DefaultFormulaParser

        if not code.strip():
            raise SyntaxError
        parser = DefaultFormulaParser(feature_flags=set())
        dot = [self._stand_in(ColumnName(name)) for name in others]
        context = {"__formulaic_variables_available__": dot}
        expanded = self._expanded(parser.get_ast(code, context=context), dot)
        # As in R, an interaction's pieces stand in the order of their first mention.
        order = [*map(str, parser.get_tokens(code, context=context)), *dot]
        found = [sorted(term, key=order.index) for term in expanded]
        offsets = [term[0] for term in found if len(term) == 1 and term[0].startswith("offset(")]
        found = [term for term in found if len(term) != 1 or term[0] not in offsets]
        used = dict.fromkeys(each for term in found for each in term)
        pieces = {each: self._piece(_parsed(each)) for each in used}
        terms = [[pieces[each] for each in term] for term in found]
        offset = None
        if offsets:
            total = _parsed(" + ".join(each.removeprefix("offset") for each in offsets))
            offset = _checked(Piece(self._name(total), self._expression(total)))
        ordered = sorted(filter(None, terms), key=len)
        return Formula(ordered, [] in terms, offset=offset, bases=self._bases)

    def _word(self, token: re.Match[str]) -> str:
        if keyword := token["keyword"]:
            return "raw=1" if keyword.startswith("raw") else "".join(keyword.split())
        if other := token["other"]:
            raise SettingError(
                f"A formula cannot hold {other!r}. If that is part of a column's name, put the "
                "name in backticks: `body mass (kg)`."
            )
        if token["called"]:
            if token["name"] not in (*_FUNCTIONS, *AS_LEVELS):
                raise SettingError(
                    f"A formula has no function {short_repr(token['name'])}. It has "
                    f"{', '.join(_FUNCTIONS)} and C, with no prefix. Arithmetic goes inside I(), "
                    "as in I(x^2). A name with brackets goes in backticks."
                )
            return "C(" if token["name"] in AS_LEVELS else f"{token['name']}("
        if name := token["quoted"] or token["name"]:
            try:
                return self._stand_in(ColumnName(self._table.resolve(name)))
            except TableError as error:
                spaced = any(name in column.split() for column in self._table.columns)
                hint = " In a formula, a name with spaces goes in backticks: `body mass`."
                raise TableError(f"{error}{hint if spaced else ''}") from None
        if sign := token["sign"] or token["number"]:
            return sign.replace("^", "**").replace("−", "-")
        return self._stand_in(token["text"] or token["also_text"] or "")

    def _stand_in(self, meaning: ColumnName | str) -> str:
        return self._stand_ins.setdefault(meaning, f"_{len(self._stand_ins)}_")

    @property
    def _meanings(self) -> dict[str, ColumnName | str]:
        return {stand_in: meaning for meaning, stand_in in self._stand_ins.items()}

    def _name(self, node: ast.expr) -> str:
        meanings = self._meanings
        code = ast.unparse(node).replace(" ** ", "^").replace(" / ", "/")
        return re.sub(
            r"_\d+_",
            lambda m: each.name if isinstance(each := meanings[m[0]], ColumnName) else f'"{each}"',
            code.replace("raw=1", "raw = TRUE"),
        )

    def _expression(self, node: ast.expr) -> Expression:
        for call in (each for each in ast.walk(node) if isinstance(each, ast.Call)):
            if usage := _USAGE.get(name := ast.unparse(call.func)):
                raise SettingError(f"In a formula, {name}() is written as {usage}.")
        return expression.from_syntax(node, self._meanings, self._read)

    def _piece(self, node: ast.expr) -> Piece:
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
            return _checked(Piece(self._name(node), self._expression(node)))
        raw = any(each.arg == "raw" for each in node.keywords)
        match node.func.id, *node.args, *(e.value for e in node.keywords if e.arg != "raw"):
            case "C", ast.Name() as column:
                piece = Piece(self._name(node), self._expression(column), as_levels=True)
            case "poly", ast.expr() as of, ast.Constant(value=int(degree)) if (
                0 < degree <= MAX_DEGREE
            ):
                columns = expression.polynomials(self._expression(of), degree, raw, self._read)
                piece = Piece(self._name(node), columns[0], polynomials=columns)
            case "relevel", ast.expr() as of, ast.expr() as level if isinstance(
                self._piece(of).expression, ColumnName
            ):
                piece, base = self._piece(of), self._expression(level)
                name = piece.reads[0]
                self._bases[name] = f"{base:.15g}" if isinstance(base, float) else str(base)
            case _:
                piece = Piece(self._name(node), self._expression(node))
        return _checked(piece)

    def _expanded(self, node: Any, dot: list[str]) -> list[Term]:
        """Return a part's terms. formulaic's own expansion can take hours to give a few hundred."""
        if not hasattr(node, "operator"):
            return [frozenset({str(node)} - {"1"})]
        match node.operator.symbol, *(self._expanded(each, dot) for each in node.args):
            case (".",):
                return _distinct(frozenset({each}) for each in dot)
            case "+", *parts:
                return _distinct(term for part in parts for term in part)
            case "-", list(kept), list(dropped):
                return [term for term in kept if term not in dropped]
            case ":", list(left), list(right):
                return _crossed(left, right)
            case "*", list(left), list(right):
                return _distinct([*left, *right, *_crossed(left, right)])
            case "/", list(left), list(right):
                return _distinct([*left, *_crossed([frozenset().union(*left)], right)])
            case "**", list(terms), _:
                power = str(node.args[1])
                if not hasattr(base := node.args[0], "operator"):
                    name = self._piece(_parsed(str(base))).name
                    power = power if power.isdigit() else "2"
                    raise SettingError(
                        f"In R's notation {name}^{power} is just {name}. For a power, write "
                        f"I({name}^{power})."
                    )
                if power.isdigit() and int(power):
                    return functools.reduce(_crossed, [terms] * min(int(power), len(terms) or 1))
        raise SyntaxError


def _checked(piece: Piece) -> Piece:
    if not piece.reads:
        raise SyntaxError
    return piece


def _crossed(left: list[Term], right: list[Term]) -> list[Term]:
    return _distinct(one | other for one in left for other in right)


def _distinct(terms: Iterable[Term]) -> list[Term]:
    if len(distinct := list(dict.fromkeys(terms))) > MAX_EXPANSION:
        raise SettingError("The formula expands into too many terms. Use fewer interactions.")
    return distinct


def _parsed(code: str) -> ast.expr:
    return ast.parse(code.strip(), mode="eval").body
