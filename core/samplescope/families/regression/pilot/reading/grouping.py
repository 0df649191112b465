"""Arrange a table's rows in clusters, and make the terms of their random effects."""

from dataclasses import replace

import numpy as np

from samplescope.arrays import Array, Indices, Mask
from samplescope.engine.unit import Unit
from samplescope.families.regression.formula.design import Design
from samplescope.families.regression.formula.scaling import Scaling
from samplescope.families.regression.formula.terms import Formula
from samplescope.settings.validation import short_repr
from samplescope.settings.vocabulary import option
from samplescope.tables import Table, TableError
from samplescope.tables.errors import listed
from samplescope.tables.identifiers import cluster_codes, unit_name

FEWEST_CLUSTERS = 3
MAX_CLUSTERED_TERMS = 250
MAX_RANDOM_TERMS = 6


def grouped(
    table: Table, cluster: str | None, rows: Mask, terms: int
) -> tuple[Indices, Array | None, Unit, int]:
    """Return the complete rows' order, which of them open a cluster, the unit, and its count."""
    if cluster is None:
        return np.arange(rows.sum()), None, Unit("rows", 1.0, float((~rows).mean())), len(rows)
    codes = cluster_codes(table, cluster)
    places = np.argsort(codes[rows], kind="stable")
    opens = (np.diff(codes[rows][places], prepend=-1) > 0).astype(float)
    if opens.sum() < FEWEST_CLUSTERS or terms > MAX_CLUSTERED_TERMS:
        raise TableError(
            f"A clustered fit needs {FEWEST_CLUSTERS} clusters or more, and at most "
            f"{MAX_CLUSTERED_TERMS} terms; {short_repr(cluster)} has {opens.sum():,.0f}, for "
            f"{terms:,} terms. Adjust for it as a covariate, or use {option('cluster', 'none')}."
        )
    recruited = len(np.unique(codes[codes >= 0]))
    size, loss = float((codes >= 0).sum() / recruited), float(1 - opens.sum() / recruited)
    return places, opens, Unit(unit_name(cluster), size, loss), recruited


def random_terms(
    table: Table, formula: Formula, text: set[str], rows: Mask, opens: Array | None
) -> tuple[Design, Scaling] | None:
    """Return the terms that have random effects, if any do, and their scaling."""
    if formula.random is None or opens is None:
        return None
    own = replace(formula.random.formula, bases=formula.bases)
    design = Design.of(table, own, text, rows, as_in_r=True)
    scaling, effects = Scaling.of(design.matrix(table, rows), design.intercept), len(design.terms)
    if effects > MAX_RANDOM_TERMS or effects * opens.sum() >= len(opens) or not scaling.kept.all():
        raise TableError(
            f"{len(opens):,} rows in {opens.sum():,.0f} clusters cannot tell apart the noise and "
            f"the random effects {listed(design.terms)}. A cluster needs more rows than those, of "
            f"which there may be {MAX_RANDOM_TERMS}. Use fewer, or use "
            f"{option('cluster', formula.random.cluster)} in their place."
        )
    return design, scaling
