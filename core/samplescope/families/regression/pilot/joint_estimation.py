"""Fit several censored responses together, since their noise may be correlated."""

from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from samplescope.arrays import Array
from samplescope.engine.seeding import Purpose, rng_at
from samplescope.families.regression.formula.scaling import Scaling
from samplescope.families.regression.models.normal import Tobit
from samplescope.families.regression.pilot.estimation import (
    NO_FINITE_MLE,
    Estimates,
    Outcome,
    estimate,
)
from samplescope.families.regression.pilot.reading.sample import Sample
from samplescope.numerics.censored.joint.fit import Coordinates, maximise_joint
from samplescope.numerics.censored.joint.problem import JointProblem, Parameters, whitener
from samplescope.numerics.censored.status import Status

STEP = 1e-4
_COLLAPSED = (
    "No finite fit: Σ collapses, because one response is determined by the others or too few rows "
    "have all of them uncensored. Drop a response, or fit them one at a time."
)


def estimate_jointly(sample: Sample, robust: bool) -> Outcome:
    """Fit each response alone, and climb from there."""
    alone = []
    for j, name in enumerate(sample.responses):
        y, sides = sample.y[:, [j]], sample.sides[:, [j]]
        model = Tobit(np.where(sides < 0, y, -np.inf).ravel())
        outcome = estimate(replace(sample, model=model, responses=[name], y=y, sides=sides), False)
        if outcome.estimates is None:
            return outcome
        if outcome.status == NO_FINITE_MLE:
            return Outcome(NO_FINITE_MLE, outcome.notes[:-1])
        alone.append(outcome.estimates)

    # In units near 1, where the quadrature and the finite differences are accurate.
    scaling, (n, d) = Scaling.of(sample.x, sample.design.intercept), sample.y.shape
    centre = sample.y.mean(axis=0) * sample.design.intercept
    scale, z = np.abs(sample.y - centre).max(axis=0), scaling.apply(sample.x)
    y, transform = (sample.y - centre) / scale, whitener(z)
    white, to_raw = z @ transform, scaling.to_raw @ transform
    means = (sample.x @ np.vstack([each.coefficients for each in alone]).T - centre) / scale
    start = Parameters(
        means.T @ white / n, np.diag([e.covariance.item() for e in alone] / scale**2)
    )
    # A small table can afford a fine quadrature; in a large one the rows' errors average out.
    points = int(2 ** np.clip(np.round(np.log2(300_000 / n)), 3, 8))
    lower = np.where(sample.sides < 0, y, -np.inf)
    problem = JointProblem(white, y, start, points, rng_at(0, Purpose.FIT), lower)
    end, status = maximise_joint(problem, start, fix_covariance=False, tolerance=1e-7)
    if status == Status.SINGULAR:
        return Outcome(NO_FINITE_MLE, [*outcome.notes, _COLLAPSED])
    if status != Status.CONVERGED:
        cause = "The fit did not converge. Try fewer terms."
        return Outcome(str(Status.NOT_CONVERGED), [*outcome.notes, cause])

    information, spread = _curvature(problem, Coordinates(end))
    variance = np.linalg.inv(information)
    factor, (row, column) = np.linalg.cholesky(end.covariance), np.tril_indices(d)
    to_log_sigma = factor[:, row] * factor[:, column] / np.diag(end.covariance)[:, None]
    back = block_diag(np.kron(scale[:, None] * factor, to_raw), to_log_sigma)
    coefficients = scale[:, None] * end.coefficients @ to_raw.T
    coefficients[:, 0] += centre
    estimates = Estimates(
        coefficients=coefficients,
        covariance=end.covariance * np.outer(scale, scale),
        variance=back @ (variance @ spread @ variance if robust else variance) @ back.T,
        log_likelihood=problem.evaluate(end).value - (sample.sides == 0).sum(0) @ np.log(scale),
        n=n,
        parameters=len(information),
        reported=scaling.kept,
        runaway=0 * coefficients,
        df=alone[0].df,
    )
    return replace(outcome, estimates=estimates)


def _curvature(problem: JointProblem, coordinates: Coordinates) -> tuple[Array, Array]:
    """Return minus the Hessian, by differences of exact scores, and the scores' outer products."""
    base = coordinates.base
    d, k = base.coefficients.shape
    information, spread = np.zeros((2, coordinates.size, coordinates.size))
    # One shift of all rows' means gives the derivatives in all of a response's coefficients.
    for j, shift in enumerate(STEP * np.linalg.cholesky(base.covariance).T):
        for (x, up), (_, down) in zip(
            problem.scores(base, shift), problem.scores(base, -shift), strict=True
        ):
            change = coordinates.row_scores(x, up) - coordinates.row_scores(x, down)
            information[j * k : (j + 1) * k] -= x.T @ change / (2 * STEP)
    for i in range(d * k, coordinates.size):
        step = STEP * np.eye(1, coordinates.size, i)[0]
        above, below = (
            coordinates.gradient(p, problem.evaluate(coordinates.parameters(p)).gradient)
            for p in (step, -step)
        )
        information[i] = (below - above) / (2 * STEP)
    for x, scores in problem.scores(base):
        each = coordinates.row_scores(x, scores)
        spread += each.T @ each
    return (information + information.T) / 2, spread
