import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import optimize, stats

import samplescope as ss
from samplescope.cli import main
from samplescope.engine.trials import Experiment
from samplescope.families.generative.charts.likelihood_ratio import likelihood_ratio_chart
from samplescope.families.generative.charts.paper_figures import FIGURES
from samplescope.families.generative.fits.truncated import fit_truncated
from support import reference, summary, sweep

FIGURE_3 = [point for point in reference("figures.json") if point["figure"] != "2"]


@pytest.mark.parametrize(
    "point", FIGURE_3, ids=lambda p: "{figure}-{estimator}-{b}-{kappa}".format(**p)
)
def test_figure_3_matches_an_independent_implementation(point):
    study = ss.GenerativeStudy(
        d=3,
        x_distribution="constant",
        signal=point["b"],
        kappa=point["kappa"],
        estimators=[point["estimator"]],
    )
    found = summary(study, point["n"], 50)
    assert found["mean"] == pytest.approx(
        point["mean_tv"], abs=4 * np.hypot(found["se"], point["se"])
    )


def test_truncated_regression_matches_a_general_optimiser():
    (data,) = ss.GenerativeStudy(k=2).generate(400, np.random.default_rng(0))
    x, y = data.x[data.y[:, 0] > 0], data.y[data.y > 0]

    def loss(point):
        law = stats.norm(x @ point[:2], np.exp(point[2]))
        return (law.logsf(0) - law.logpdf(y)).sum()

    fit = fit_truncated(data.x, data.y[:, 0], None)
    expected = optimize.minimize(loss, [1, 1, 0]).x
    np.testing.assert_allclose([*fit.weights, np.log(fit.sigma)], expected, atol=1e-4)


def test_the_truncated_fit_stops_at_its_bound_on_exponential_data():
    y = np.random.default_rng(0).exponential(size=300) ** 1.3
    fit = fit_truncated(np.ones((300, 1)), y, None)
    assert fit.weights[0] / fit.sigma == pytest.approx(-8)


@pytest.mark.parametrize(
    "change", [{"layers": 6}, {"layers": 2, "covariance": "full", "kappa": 10}], ids=str
)
def test_joint_tv_lies_between_the_worst_layer_and_the_sum(change):
    study = ss.GenerativeStudy(d=2, width=3, **change)
    rows = sweep(study, 300, trials=10).rows
    layers = rows[[f"tv_layer_{i + 1}" for i in range(study.layers)]]
    np.testing.assert_allclose(layers.sum(axis=1), rows["tv_layer_sum"])
    assert (rows["tv"] <= rows["tv_layer_sum"]).all()
    assert (rows["tv"] >= rows["tv_layer_1"] - 4 * rows["tv_se"]).all()


def test_the_prediction_holds_for_a_deep_model():
    study = ss.GenerativeStudy(d=2, layers=3)
    found = summary(study, 5000, 40)
    assert found["mean"] == pytest.approx(
        study.theory(5000)["prediction"].item(), abs=4 * found["se"]
    )


@pytest.mark.parametrize("estimator", ["mle", "truncated", "least_squares"])
def test_dead_units_end_in_rows(estimator):
    study = ss.GenerativeStudy(d=3, layers=4, bias=-4, estimators=[estimator])
    assert not study.generate(200, np.random.default_rng(0))[2].x.any()
    rows = sweep(study, 200, trials=4).rows
    assert rows["tv"].between(0, 1).all()
    assert estimator != "mle" or rows["tv"].max() < 0.05


def test_observed_likelihood_ratios_obey_the_proofs_bounds():
    table = likelihood_ratio_chart(Experiment(ss.GenerativeStudy(), 0), 5000, 0).table
    far = table[table["tv"] > 0.05]
    assert len(far) > 50
    assert (far["expected"] <= -2 * far["tv"] ** 2).all()
    assert (far["observed"] <= -(far["tv"] ** 2) / 4).all()
    assert table.loc[table["is_fit"], "observed"].item() >= 0


@pytest.mark.slow
def test_reproduce_writes_each_figure_with_its_data(tmp_path):
    result = CliRunner().invoke(main, ["reproduce", *FIGURES, "--trials", "1", "--out", tmp_path])
    assert result.exit_code == 0, result.output
    for name, figure in FIGURES.items():
        assert (tmp_path / f"figure_{name}.png").read_bytes().startswith(b"\x89PNG")
        assert figure.title in (tmp_path / f"figure_{name}.svg").read_text(encoding="utf-8")
        rows = pd.read_csv(tmp_path / f"figure_{name}_trials.csv")
        assert rows["tv"].count() == len(figure.xs) * len(figure.series)
