"""Learn the skeleton of a table of categories."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import param

from samplescope.arrays import Indices, Mask
from samplescope.engine.execution.executors import progress_bar
from samplescope.engine.seeding import MAX_SEED, Purpose, rng_at
from samplescope.engine.study import Estimate
from samplescope.engine.trials import fitted
from samplescope.errors import SettingError
from samplescope.families.networks.categories import Categories, categories, check_width
from samplescope.families.networks.learners.counts import Counts
from samplescope.families.networks.learners.estimators import (
    NetworkData,
    NetworkEstimator,
    Structure,
)
from samplescope.families.networks.learners.search import hill_climb
from samplescope.families.networks.learners.tuning import TuningSettings
from samplescope.families.networks.network import BayesianNetwork
from samplescope.families.networks.scores import fit_tables
from samplescope.families.networks.study import NetworkStudy
from samplescope.numerics.blas import one_blas_thread
from samplescope.settings.choices import Choice
from samplescope.settings.validation import whole_number
from samplescope.tables import Cells, ReadOptions, read_table


class SkeletonSettings(TuningSettings):
    """How to learn a skeleton from a table."""

    method = Choice(NetworkEstimator, "wasserstein", label="Method", doc="How edges are found.")
    bins = param.Integer(
        None,
        bounds=(2, 20),
        softbounds=(2, 8),
        allow_None=True,
        label="Bins",
        doc="Cut real-valued columns into this many equal groups. Auto: leave them out.",
    )
    missing: "param.Selector[str]" = param.Selector(
        default="drop",
        objects={"Drop the row": "drop", "A state of their own": "state"},
        label="Missing cells",
        doc="What to do with a row that has a missing cell.",
    )
    seed = param.Integer(
        0, bounds=(0, MAX_SEED), label="Seed", doc="Breaks ties, and draws resamples."
    )

    def fit(self, codes: Indices) -> Estimate[Structure]:
        """Run the method on rows of state numbers."""
        with one_blas_thread():
            data = NetworkData(codes, Counts(codes), self.tuning)
            return fitted(self.method, data, rng_at(self.seed, Purpose.FIT))


@dataclass(frozen=True, eq=False, repr=False)
class Skeleton:
    """Which columns of a table depend directly on each other.

    Examples
    --------
    >>> rain = np.arange(200) % 2
    >>> skeleton = ss.learn_skeleton(pd.DataFrame({"rain": rain, "wet": rain}), "hc")
    >>> skeleton.edges, skeleton.n_used
    ([('rain', 'wet')], 200)
    """

    data: Categories
    settings: SkeletonSettings
    structure: Structure
    status: str
    """Either "converged", or "capped" when a solver ran out of rounds; see `gaps`."""

    @property
    def edges(self) -> list[tuple[str, str]]:
        """Pairs of column names."""
        return self._pairs(np.triu(self.structure.edges))

    @property
    def arcs(self) -> list[tuple[str, str]]:
        """The DAG that hill climbing finds within the edges, parent first. Not a causal claim."""
        return self._pairs(self.dag)

    @cached_property
    def dag(self) -> Mask:
        """The arcs as a matrix."""
        if self.structure.dag is not None:
            return self.structure.dag
        rng = rng_at(self.settings.seed, Purpose.SCORE)
        return hill_climb(Counts(self._kept), rng, self.structure.edges)

    @property
    def objectives(self) -> dict[str, float]:
        """Each column's optimal value, penalty included. Empty for methods that do not regress."""
        solved = self.structure.regressions
        return dict(zip(self.data.names, solved.objectives.tolist(), strict=True)) if solved else {}

    @property
    def gaps(self) -> dict[str, float]:
        """How far each objective can be above its optimum."""
        solved = self.structure.regressions
        return dict(zip(self.data.names, solved.gaps.tolist(), strict=True)) if solved else {}

    @property
    def block_norms(self) -> pd.DataFrame:
        """A row for each target, with the size of each other column's weights."""
        solved, names = self.structure.regressions, self.data.names
        return pd.DataFrame(solved.norms.T, names, names) if solved else pd.DataFrame()

    @property
    def n_used(self) -> int:
        """The number of rows learned from, which leaves out any that were set aside."""
        return len(self._kept)

    @property
    def rows_set_aside(self) -> list[Any]:
        """The rows that "trimmed" left out: numbered as in a spreadsheet, or by a frame's index."""
        aside = self.structure.set_aside
        return self.data.row_labels[aside.rows].tolist() if aside else []

    @property
    def states_set_aside(self) -> dict[str, list[str]]:
        """For each column that has any, the states that "trimmed" left out."""
        aside, data = self.structure.set_aside, self.data
        states = aside.states if aside else {}
        return {data.names[j]: [data.states[j][code] for code in states[j]] for j in states}

    @property
    def notes(self) -> list[str]:
        """What was done with awkward columns and rows, and how far to trust the solver."""
        notes, solved = list(self.data.notes), self.structure.regressions
        if aside := self.structure.set_aside:
            notes += aside.sentences(
                self.rows_set_aside,
                self.data.names,
                lambda j, code: repr(self.data.states[j][code]),
            )
            if len(aside.rows) or aside.states:
                notes.append("The JSON result lists them all: rows_set_aside, states_set_aside.")
        if solved and not solved.converged:
            notes.append(f"The solver stopped at its cap, with a gap of {solved.gaps.max():.2g}.")
        if solved and solved.greedy:
            notes.append("The worst case was searched greedily, so the gaps are not certificates.")
        return notes

    def network(self) -> BayesianNetwork:
        """Return the arcs with tables fitted to the rows."""
        codes, states = np.empty_like(self._kept), []
        for j, labels in enumerate(self.data.states):
            seen, codes[:, j] = np.unique(self._kept[:, j], return_inverse=True)
            states.append([labels[code] for code in seen])
        return fit_tables(self.dag, codes, self.data.names, states)

    @property
    def assumption(self) -> str:
        """What a plan from `study` takes for granted."""
        kept, found = len(self.arcs), len(self.edges)
        share = f"all {found}" if kept == found else f"the {kept} best supported of the {found}"
        return (
            f"This assumes that the truth is a network with {share} edges found, and that new rows "
            "are like these."
        )

    def study(self) -> NetworkStudy:
        """Return a study that takes the learned network for the truth, and uses the same method."""
        tuning = asdict(self.settings.tuning)
        return NetworkStudy(
            network=self.network(), estimators=[self.settings.method.replace()], **tuning
        )

    def resampled_edges(self, resample: int) -> Mask:
        """Return the edges learned from one numbered bootstrap resample."""
        rng = rng_at(self.settings.seed, Purpose.DATA, resample)
        rows = rng.integers(self.n_used, size=self.n_used)
        structure = self.settings.fit(self._kept[rows]).model
        return np.zeros_like(self.structure.edges) if structure is None else structure.edges

    def edge_frequencies(self, resamples: int = 100, progress: bool | None = None) -> pd.DataFrame:
        """Return how often each pair is an edge when the rows are resampled, highest first."""
        found = []
        with progress_bar(progress, whole_number("resamples", resamples, 1, 10_000), "fit") as bar:
            for resample in range(resamples):
                found.append(self.resampled_edges(resample))
                bar.update()
        return self.tabulate_frequencies(found)

    def tabulate_frequencies(self, resampled: Sequence[Mask]) -> pd.DataFrame:
        """Return the table of `edge_frequencies`, given the resamples' edges."""
        share = np.mean(resampled, axis=0)
        pairs = np.triu(self.structure.edges | (share > 0))
        table = pd.DataFrame(self._pairs(pairs), columns=["one", "other"])
        table = table.assign(found=self.structure.edges[pairs], frequency=share[pairs])
        return table.sort_values("frequency", ascending=False, kind="stable", ignore_index=True)

    def to_dict(self) -> dict[str, Any]:
        """Return the result as JSON-ready data."""
        names = ["status", "edges", "arcs", "objectives", "gaps", "n_used", "notes"]
        head = {"method": self.settings.method.key, "columns": self.data.names}
        content = head | {name: getattr(self, name) for name in names}
        if self.structure.set_aside:
            # A frame's index may hold dates or tuples.
            rows = [row if isinstance(row, int) else str(row) for row in self.rows_set_aside]
            content |= {"rows_set_aside": rows, "states_set_aside": self.states_set_aside}
        return content

    def __repr__(self) -> str:
        head = (
            f"{len(self.edges)} edges among {len(self.data.names)} columns, from {self.n_used:,} "
            f"rows ({self.settings.method.title})"
        )
        return "\n".join([head, *(f"  {a} — {b}" for a, b in self.edges), *self.notes])

    @property
    def _kept(self) -> Indices:
        return self.structure.kept(self.data.codes)

    def _pairs(self, matrix: Mask) -> list[tuple[str, str]]:
        return [(self.data.names[i], self.data.names[j]) for i, j in np.argwhere(matrix)]


def learn_skeleton(
    table: Any,
    method: Any = "wasserstein",
    radius: float = 1.0,
    penalty: float | None = None,
    *,
    columns: Sequence[str] | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    charset: str | None = None,
    na_values: Cells | None = None,
    not_missing: Cells | None = None,
    spellings: str = "auto",
    **settings: Any,
) -> Skeleton:
    """Learn which columns of a table depend directly on each other.

    Parameters
    ----------
    table
        A DataFrame, or the path of a text table, workbook, Parquet, Stata or SPSS file.
    method
        "wasserstein" or "kl", which allow for corrupt rows; "lasso", "mmpc", "hc" (hill climbing)
        or "grasp"; or "trimmed", which is ours and not the paper's: the lasso, after setting
        aside the rows and states that look corrupt.
    radius
        How much corruption the first two methods allow for. It is divided by the number of rows.
    penalty
        A larger one gives fewer edges. By default, ½√(ln columns / n).
    columns
        Which columns to use. By default, all.
    decimal, sheet, charset, na_values, not_missing, spellings
        How the table is written. `fit` describes each.
    **settings
        `encoding`, `edge_rule` and `threshold`, as in `NetworkStudy`; `bins`, the number of groups
        into which to cut a column of numbers; `missing`, what to do with gaps; and `seed`.

    Returns
    -------
    Skeleton
        Its `edges` are the pairs of columns found. Its `study()` is for `plan`.
        `rows_set_aside` and `states_set_aside` list what "trimmed" left out.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> rain, coin = rng.random((2, 500)) < 0.5
    >>> table = pd.DataFrame({"rain": rain, "coin": coin, "wet": rain | (rng.random(500) < 0.1)})
    >>> ss.learn_skeleton(table).edges
    [('rain', 'wet')]
    """
    chosen = SkeletonSettings(method=method, radius=radius, penalty=penalty, **settings)
    if chosen.edge_rule == "oracle":
        raise SettingError("The oracle needs the true graph. Use edge_rule auto or threshold.")
    chosen.method.check()

    def check_size(rows: int, width: int) -> None:
        check_width(width - 1 if columns is None else 0)  # one may hold row names

    reading = ReadOptions(decimal, sheet, charset, na_values, not_missing, spellings)
    data = categories(read_table(table, reading, check_size), columns, chosen.bins, chosen.missing)
    estimate = chosen.fit(data.codes)
    if estimate.model is None:
        raise SettingError(f"{chosen.method.title} found no skeleton: {estimate.status}.")
    return Skeleton(data, chosen, estimate.model, estimate.status)
