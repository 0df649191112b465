"""Read networks in the Bayesian Interchange Format, in the dialects that tools write."""

import gzip
import io
import math
import warnings
import zlib
from graphlib import CycleError
from os import PathLike
from pathlib import Path

import numpy as np

from samplescope.arrays import Array
from samplescope.decoding import decode
from samplescope.errors import FileError
from samplescope.families.networks.bif.tokens import BifError, Token, Tokens, unexpected
from samplescope.families.networks.network import BayesianNetwork, Node
from samplescope.settings.validation import short_repr

MAX_BYTES = 20_000_000
MAX_CELLS = 5_000_000
MAX_PARENTS = 30
ROUNDING = 0.011  # what any row may be off by
MOST_ROUNDING = 0.1


def read_bif(source: str | PathLike[str] | bytes) -> BayesianNetwork:
    """Read a Bayesian network from a file in the BIF format.

    Parameters
    ----------
    source
        The file's path, or its bytes. It may be gzipped.

    Returns
    -------
    BayesianNetwork
        A truth for `NetworkStudy(network=...)`.

    Examples
    --------
    >>> network = ss.read_bif(b'''
    ...     variable rain { type discrete [2] { no, yes }; }
    ...     variable wet { type discrete [2] { no, yes }; }
    ...     probability (rain) { table 0.7, 0.3; }
    ...     probability (wet | rain) { (no) 0.9, 0.1; (yes) 0.2, 0.8; }
    ... ''')
    >>> network.names
    ['rain', 'wet']
    """
    network = _Reader(Tokens(_text(source))).network()
    for note in network.notes:
        warnings.warn(note, stacklevel=2)
    return network


def _text(source: str | PathLike[str] | bytes) -> str:
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        name = "the file" if isinstance(source, bytes) else source
        cause = getattr(error, "strerror", None) or error
        raise FileError(f"Cannot read {name}: {cause}.") from None
    if len(data) > MAX_BYTES:
        raise FileError(f"A BIF file may hold at most {MAX_BYTES // 10**6} MB, once unpacked.")
    return decode(data)[0]


class _Reader:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._states: dict[str, list[str]] = {}
        self._lines: dict[str, int] = {}
        self._tables: dict[str, tuple[list[str], Array]] = {}
        self._cells = 0
        self._old_agrum = self._has_functions = False
        self._notes: list[str] = []

    def network(self) -> BayesianNetwork:
        blocks = {
            "network": self._header,
            "variable": self._variable,
            "probability": self._probability,
        }
        while token := self._tokens.next_or_none():
            if token.text.lower() in blocks:
                blocks[token.text.lower()](token.line)
            elif token.text != ";":
                raise unexpected(token, "'network', 'variable' or 'probability'")
        if not self._states:
            raise BifError(self._tokens.line, "no variable is declared. Is this a BIF file?")
        index = {name: i for i, name in enumerate(self._states)}
        nodes = []
        for name, states in self._states.items():
            if name not in self._tables and self._has_functions:
                # The tools that write functions leave out a table that was never filled in.
                self._tables[name] = [], np.full(len(states), 1 / len(states))
                self._notes.append(
                    f"Line {self._lines[name]}: {short_repr(name)} has no probability block, so it "
                    "has no parents and equal probabilities. Was the file cut short?"
                )
            if name not in self._tables:
                raise BifError(
                    self._lines[name],
                    f"{short_repr(name)} has no probability block. Was the file cut short?",
                )
            parents, table = self._tables[name]
            nodes.append(Node(name, states, [index[parent] for parent in parents], table))
        network = BayesianNetwork(nodes, self._notes)
        try:
            _ = network.order
        except CycleError as error:
            cycle = [nodes[i].name for i in error.args[1]]
            raise BifError(
                self._lines[cycle[0]], f"the arcs form a cycle, {' → '.join(cycle)}. Remove one."
            ) from None
        return network

    def _header(self, _: int) -> None:
        self._tokens.words_until("{")
        if token := self._tokens.statement():
            raise unexpected(token, "'property' or '}'")
        self._old_agrum = "author agrum" in self._tokens.properties

    def _variable(self, line: int) -> None:
        name = " ".join(word.text for word in self._tokens.words_until("{"))
        if not name or name in self._states:
            raise BifError(line, f"each variable needs a name of its own; got {short_repr(name)}.")
        states: list[str] = []
        while token := self._tokens.statement():
            if token.text.lower() != "type":
                raise unexpected(token, "'type' or 'property'")
            for expected in ("discrete", "["):
                self._tokens.expect(expected)
            count = " ".join(word.text for word in self._tokens.words_until("]"))
            self._tokens.expect("{")
            states = self._tokens.states_until("}")
            if count != str(len(states)) or len(set(states)) < len(states):
                raise BifError(
                    token.line,
                    f"{short_repr(name)} declares {short_repr(count)} states but lists "
                    f"{len(set(states))} different ones. Put a state with spaces in quotes.",
                )
        if not states:
            raise BifError(line, f"{short_repr(name)} has no states.")
        self._states[name], self._lines[name] = states, line

    def _probability(self, line: int) -> None:
        self._tokens.expect("(")
        names = [word.text for word in self._tokens.words_until(")", ignoring="|")]
        for name in names or [""]:
            if name not in self._states:
                raise BifError(
                    line, f"{short_repr(name)} is not a declared variable. Declare it above."
                )
        child, *parents = names
        if child in self._tables or len(set(parents)) < len(parents):
            raise BifError(
                line, f"the table of {short_repr(child)}, or one of its parents, is repeated."
            )
        shape = [len(self._states[name]) for name in [*parents, child]]
        self._cells += math.prod(shape)
        if self._cells > MAX_CELLS or len(parents) > MAX_PARENTS:
            raise BifError(
                line,
                f"the table of {short_repr(child)} is too large: a network may have "
                f"{MAX_CELLS:,} probabilities in all, and {MAX_PARENTS} parents to a node.",
            )
        self._tokens.expect("{")
        table = self._table(child, parents, shape)
        if (missing := np.isnan(table[..., 0])).any():
            where = np.unravel_index(missing.argmax(), missing.shape)
            row = ", ".join(self._states[p][i] for p, i in zip(parents, where, strict=True))
            raise BifError(
                line, f"the table of {short_repr(child)} has no row ({row}). Add it, or a default."
            )
        self._tables[child], self._lines[child] = (parents, table), line

    def _table(self, child: str, parents: list[str], shape: list[int]) -> Array:
        table, default = np.full(shape, np.nan), None
        self._tokens.properties.clear()
        while token := self._tokens.statement():
            if token.text == "(":
                row = self._row(token, parents)
                if not np.isnan(table[row][0]):
                    raise BifError(token.line, f"this row of {short_repr(child)} is given twice.")
                table[row] = self._numbers(token, shape[-1:])
            elif token.text.lower() == "default":
                default = self._numbers(token, shape[-1:])
            elif token.text.lower() == "table":
                table = self._numbers(token, shape)
            else:
                raise unexpected(token, "a row, 'table' or 'default'")
        if "function max" in self._tokens.properties and np.isnan(table).any():
            table, self._has_functions = _noisy_max(table), True
        return table if default is None else np.where(np.isnan(table), default, table)

    def _row(self, start: Token, parents: list[str]) -> tuple[int, ...]:
        labels = self._tokens.states_until(")")
        if len(labels) != len(parents):
            raise BifError(
                start.line, f"this row names {len(labels)} states for {len(parents)} parents."
            )
        for parent, label in zip(parents, labels, strict=True):
            if label not in self._states[parent]:
                raise BifError(
                    start.line, f"{short_repr(label)} is not a state of {short_repr(parent)}."
                )
        return tuple(self._states[p].index(label) for p, label in zip(parents, labels, strict=True))

    def _numbers(self, start: Token, shape: list[int]) -> Array:
        values = [_probability(word) for word in self._tokens.words_until(";")]
        if self._old_agrum and start.text == "table" and len(values) < math.prod(shape):
            # That dialect lets a table stop short, and says nothing of what the rest should be.
            self._notes.append(
                f"Line {start.line}: the table has {len(values)} of its {math.prod(shape)} "
                "probabilities, so equal ones are used for all of it."
            )
            return np.full(shape, 1 / shape[-1])
        if len(values) != math.prod(shape):
            raise BifError(
                start.line, f"expected {math.prod(shape)} probabilities, but found {len(values)}."
            )
        # In a flat table the child's state varies slowest.
        rows = np.moveaxis(np.reshape(values, [shape[-1], *shape[:-1]]), 0, -1)
        totals = rows.sum(axis=-1, keepdims=True)
        if (wrong := np.abs(totals - 1) > _slack(rows)).any():
            raise BifError(
                start.line, f"a row's probabilities sum to {totals[wrong][0]:.6g}, not 1."
            )
        return np.ascontiguousarray(rows / totals)


def _slack(rows: Array) -> Array:
    """Return how far from 1 each row may sum: six times 1/6, to two decimals, makes 1.02."""
    slack = np.zeros((*rows.shape[:-1], 1))
    for decimals in (3, 2):
        is_rounded = (rows.round(decimals) == rows).all(axis=-1, keepdims=True)
        # Rounding cannot have raised a 0, but may have lowered something to it.
        raised = (rows > 0).sum(axis=-1, keepdims=True)
        entries = np.where(rows.sum(axis=-1, keepdims=True) > 1, raised, rows.shape[-1])
        slack = np.where(is_rounded, entries * 10.0**-decimals / 2 + 1e-9, slack)
    return slack.clip(ROUNDING, MOST_ROUNDING)


def _noisy_max(given: Array) -> Array:
    """Complete a table from its leak (no parent active) and its rows with one parent active.

    The child takes the largest of the states that the leak and each active parent cause.
    """
    parents = given.ndim - 1
    cumulative = given.cumsum(axis=-1)
    below = cumulative[(0,) * parents]
    for axis in range(parents):
        alone = cumulative[tuple(slice(None if i == axis else 1) for i in range(parents))].copy()
        alone[(0,) * parents] = 1
        below = below * alone
    return np.asarray(np.diff(below, prepend=0))


def _probability(word: Token) -> float:
    try:
        value = float(word.text)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1 + ROUNDING:
        raise unexpected(word, "a probability from 0 to 1")
    return value
