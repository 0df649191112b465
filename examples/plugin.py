"""A law of x and an estimator, for `samplescope serve --plugin examples/plugin.py`."""

import numpy as np
import param

import samplescope as ss


class StudentT(ss.Covariates):
    """Independent heavy-tailed coordinates."""

    df = param.Number(3.0, bounds=(1, 30), label="Degrees of freedom", doc="Lower is heavier.")

    def sample(self, n, k, rng):
        return rng.standard_t(self.df, (n, k))


class Ridge(ss.GenerativeEstimator):
    """Least squares with a penalty on the weights. It takes zeros at face value."""

    penalty = param.Number(1.0, bounds=(0.01, 1000), label="Penalty", doc="Shrinks the weights.")

    def fit_layer(self, data, rng):
        x, y = data.design, data.y
        weights = np.linalg.solve(x.T @ x + self.penalty * np.eye(x.shape[1]), x.T @ y)
        variances = ((y - x @ weights) ** 2).mean(axis=0) + 1e-12
        return ss.Estimate(data.layer(weights.T, np.diag(variances)))
