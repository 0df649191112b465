"""The scalar fit beside R's survreg.fit and lifelines, on the same rows."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.r import rscript
from benchmarks.report import peer_table, seconds
from benchmarks.scalar_fit import draw
from samplescope.numerics.censored.scalar_fit import fit_scalar

ROUNDS = 5


def survreg(x: np.ndarray, y: np.ndarray, repeats: int) -> tuple[np.ndarray, float]:
    """Return w and σ, and the seconds of one fit, timed inside R."""
    with tempfile.TemporaryDirectory() as folder:
        np.column_stack([y, x]).T.tofile(path := Path(folder) / "rows.bin")
        time, *estimates = rscript(
            "survival",
            f"""rows <- matrix(readBin("{path.as_posix()}", "double", {x.size + y.size}), {len(y)})
            x <- rows[, -1]; colnames(x) <- seq_len(ncol(x))
            y <- cbind(rows[, 1], ifelse(rows[, 1] > 0, 1, 2))
            fit <- function() survreg.fit(x, y, NULL, NULL, NULL, survreg.control(),
                                          survreg.distributions$gaussian, 0, 1, 0)
            found <- fit()$coefficients
            time <- system.time(for (i in 1:{repeats}) fit())[["elapsed"]] / {repeats}
            cat(time, head(found, -1), exp(tail(found, 1)))""",
        )
    return np.array(estimates, dtype=float), float(time)


def lifelines(x: np.ndarray, y: np.ndarray, _: int) -> tuple[np.ndarray, float]:
    """A log-normal model of exp(y), censored on the left at 1, is the same likelihood."""
    from lifelines import LogNormalAFTFitter

    names = [f"x{i:02}" for i in range(x.shape[1])]
    rows = pd.DataFrame(x, columns=names).assign(time=np.exp(y), seen=y > 0)
    fitter = LogNormalAFTFitter(fit_intercept=False)
    with warnings.catch_warnings(action="ignore"):
        (time,) = seconds(
            partial(fitter.fit_left_censoring, rows, "time", "seen"), budget=0, least=1
        )
    return np.append(fitter.params_["mu_"][names], np.exp(fitter.params_["sigma_"])), time


def run() -> str:
    rows = []
    for n, k, repeats in [(1000, 5, 200), (100_000, 20, 2)]:
        x, y = draw(n, k)
        fit = fit_scalar(x, y)
        for name, peer, tolerance in [
            ("R's `survreg.fit`", survreg, 1e-5),
            ("lifelines", lifelines, 1e-2),
        ]:
            try:
                # Taking turns lets a noisy moment hit both alike.
                rounds = [
                    (*seconds(partial(fit_scalar, x, y), budget=0.4), *peer(x, y, repeats))
                    for _ in range(ROUNDS if peer is survreg else 2)
                ]
            except ImportError:
                continue
            ours, answers, theirs = zip(*rounds, strict=True)
            np.testing.assert_allclose(answers[0], [*fit.weights, fit.sigma], atol=tolerance)
            rows.append((f"n = {n:,}, k = {k}", np.median(ours), name, np.median(theirs)))
    return peer_table(rows)
