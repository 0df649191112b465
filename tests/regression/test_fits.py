"""Fits of the five models, against R and statsmodels, and on data that have no finite fit."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.optimize import linprog

import samplescope as ss
from samplescope.families.regression.models import MODELS
from samplescope.families.regression.models.normal import Tobit
from samplescope.families.regression.pilot.fit_chart import fit_charts
from support import REFERENCE, finite_difference, reference, third_party

CLINIC = pd.read_csv(REFERENCE / "regression" / "clinic.csv")
RESPONSES = {"linear": "score", "logistic": "cured", "probit": "cured", "poisson": "visits"}
PEERS = {"linear": sm.OLS, "logistic": sm.Logit, "probit": sm.Probit, "poisson": sm.Poisson}
MROZ = "nwifeinc + educ + exper + I(exper^2) + age + kidslt6 + kidsge6"


def peer_fit(model, y, x, **options):
    closely = {} if model == "linear" else {"disp": 0, "tol": 1e-12}
    return PEERS[model](np.asarray(y, float), np.asarray(x, float)).fit(**closely, **options)


@pytest.mark.parametrize("case", reference("regression/fits.json"), ids=lambda c: c["formula"])
def test_formulas_give_the_terms_and_the_fit_that_r_gives(case):
    fit = ss.fit(CLINIC, formula=case["formula"], model=case["model"])
    table = fit.table()
    names = [t.replace("(Intercept)", "intercept").replace("factor(", "C(") for t in case["terms"]]
    assert list(table["term"]) == names
    assert_allclose(table["estimate"], case["estimates"], rtol=1e-6)
    assert [fit.log_likelihood, fit.aic] == pytest.approx([case["log_likelihood"], case["aic"]])
    if case["model"] != "probit":  # for which R takes the expected information
        assert_allclose(table["se"], case["se"], rtol=1e-6)
        assert_allclose(table["p"], case["p"], rtol=1e-4)


@pytest.mark.parametrize(
    ("model", "formula", "expected"),
    [
        ("logistic", f"hours > 0 ~ {MROZ}", -401.7651513),
        ("probit", f"hours > 0 ~ {MROZ}", -401.3021933),
        ("poisson", "kidsge6 ~ age + educ", -1106.005719),
    ],
)
def test_real_fits_have_the_likelihood_that_r_finds(model, formula, expected):
    fit = ss.fit(third_party("censored/mroz.csv"), formula=formula, model=model)
    assert fit.log_likelihood == pytest.approx(expected, abs=1e-6)


def test_a_marginal_effect_follows_a_variable_into_its_square():
    mroz = third_party("censored/mroz.csv")
    effects = ss.fit(mroz, formula=f"hours ~ {MROZ}").marginal_effects().set_index("term")
    assert effects["effect"]["exper"] == pytest.approx(48.793118, rel=1e-6)
    apart = ss.fit(mroz, "hours", ["educ", "exper", "expersq"])
    assert any("'expersq' is the square of 'exper'" in note for note in apart.notes)


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize("model", PEERS)
def test_errors_effects_and_predictions_match_statsmodels(model, robust):
    columns = ["age", "dose", "male"]
    fit = ss.fit(CLINIC, RESPONSES[model], columns, model=model, robust=robust)
    y = CLINIC["cured"] == "yes" if RESPONSES[model] == "cured" else CLINIC[RESPONSES[model]]
    peer = peer_fit(
        model, y, sm.add_constant(CLINIC[columns]), **{"cov_type": "HC0"} if robust else {}
    )
    assert_allclose(fit.table()[["estimate", "se"]].T, [peer.params, peer.bse], rtol=1e-7)
    assert_allclose(fit.predict(CLINIC)["observed_mean"], peer.predict(), rtol=1e-7)
    if model != "linear":
        theirs, ours = peer.get_margeff(dummy=True), fit.marginal_effects()
        assert_allclose(ours[["effect", "se"]].T, [theirs.margeff, theirs.margeff_se], rtol=1e-6)


@pytest.mark.parametrize(("model", "response"), [*RESPONSES.items(), ("tobit", "cost")])
def test_marginal_effects_are_the_changes_in_the_predictions(model, response):
    formula = f"{response} ~ age * arm + I(age^2) + log(dose):male + I(age/dose)"
    fit = ss.fit(CLINIC, formula=formula, model=model)

    def mean(**changes):
        return fit.predict(CLINIC.assign(**changes))["observed_mean"].mean()

    expected = {
        name: (mean(**{name: CLINIC[name] + 1e-6}) - mean(**{name: CLINIC[name] - 1e-6})) / 2e-6
        for name in ("age", "dose")
    }
    expected |= {f"arm{level}": mean(arm=level) - mean(arm="a") for level in "bc"}
    expected["male"] = mean(male=1) - mean(male=0)
    found = fit.marginal_effects().set_index("term")["effect"].to_dict()
    assert found == pytest.approx(expected, rel=1e-5)


def test_the_error_of_an_effect_through_several_terms_is_the_delta_method_s():
    age, dose = CLINIC["age"].to_numpy(), CLINIC["dose"].to_numpy()
    x = np.column_stack([np.ones(len(age)), age, age**2, age * dose])
    peer = peer_fit("logistic", CLINIC["cured"] == "yes", x)

    def effect(w):
        p = 1 / (1 + np.exp(-x @ w))
        return np.mean(p * (1 - p) * (w[1] + 2 * w[2] * age + w[3] * dose))

    gradient = finite_difference(effect, peer.params, 1e-8)
    fit = ss.fit(CLINIC, formula="cured ~ age + I(age^2) + age:dose", model="logistic")
    se = np.sqrt(gradient @ peer.cov_params() @ gradient)
    assert fit.marginal_effects()["se"][0] == pytest.approx(se, rel=1e-5)


def test_a_variable_with_no_derivative_has_no_marginal_effect():
    formula = "score ~ I(age > 50) + sqrt(cost) + dose"
    assert list(ss.fit(CLINIC, formula=formula, model="linear").marginal_effects()["term"]) == [
        "dose"
    ]


@pytest.mark.parametrize("model", MODELS)
def test_a_trial_s_fit_is_the_table_s(model):
    form = Tobit(0, 60) if model == "tobit" else MODELS[model]()
    rng = np.random.default_rng(0)
    x = np.column_stack([np.ones(700), rng.normal(size=(700, 2))])
    scale = 30 if form.has_sigma else 1
    y = form.draw(x @ [0.8, 0.5, -0.3] * scale, scale * form.noise_parameters, rng)
    found = form.fit(x, y).model
    limits = {"upper": 60} if model == "tobit" else {}
    table = ss.fit(
        pd.DataFrame({"y": y, "a": x[:, 1], "b": x[:, 2]}), "y", model=model, **limits
    ).table()
    assert_allclose(found.weights, table["estimate"], rtol=1e-6)
    # For the negative binomial, the table has the expected information, as R does.
    assert_allclose(
        np.sqrt(found.variance.diagonal()), table["se"], rtol=0.05 if "binomial" in model else 1e-4
    )
    assert found.df == (697 if model == "linear" else np.inf)


@pytest.mark.parametrize("model", ["logistic", "probit", "poisson"])
@pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.ModelWarning")
def test_a_trial_fails_just_when_it_is_separated_or_all_but(model):
    form, rng, verdicts = MODELS[model](), np.random.default_rng(0), []
    for _ in range(300):
        x = np.column_stack([np.ones(14), rng.normal(size=14), np.arange(14) < 4])
        y = form.draw(x @ [-0.5, 1, 0], 0.0, rng)
        free = (y == 0) | (model != "poisson")
        rows = (x * np.where(y > 0, 1, -1)[:, None])[free]
        held = {"A_eq": x[~free], "b_eq": np.zeros((~free).sum())}
        best = linprog(-rows.sum(axis=0), -rows, np.zeros(len(rows)), **held, bounds=(-1, 1))
        verdicts.append(best.fun < -1e-7)
        status = form.fit(x, y).status
        if verdicts[-1]:
            assert status == "separated"
        elif status != "converged":
            # The climb ends within √1e-5 standard errors of the top. To be doubted, its next
            # step must still move a row by over 1/12, which takes a standard error above 25.
            assert peer_fit(model, y, x, maxiter=200).bse.max() > 25
    assert 0 < sum(verdicts) < len(verdicts)


@pytest.mark.parametrize(
    ("model", "value"), [("logistic", "yes"), ("probit", "no"), ("poisson", 0)]
)
def test_a_group_with_one_outcome_is_named_and_the_other_rows_are_fitted(model, value):
    response = RESPONSES[model]
    table = CLINIC.assign(**{response: CLINIC[response].mask(CLINIC["arm"] == "c", value)})
    fit = ss.fit(table, response, ["age", "arm"], model=model)
    rest = ss.fit(table[table["arm"] != "c"], response, ["age", "arm"], model=model)
    assert fit.status == "no_finite_mle"
    assert "No finite estimate for 'armc'" in fit.notes[0]
    assert_allclose(fit.table()[["estimate", "se"]], rest.table()[["estimate", "se"]], rtol=1e-6)
    assert set(fit.predict()["observed_mean"][table["arm"] == "c"]) == {value == "yes"}
    assert "armc" not in str(fit.marginal_effects())
    with pytest.raises(ss.SampleScopeError, match="A plan needs a finite fit"):
        fit.study()
    assert fit.terms == ["age", "armb", "intercept"]
    planned, alone = (each.study("age", 0.02).formula().n_for(0.8) for each in (fit, rest))
    assert planned == pytest.approx(alone * len(table) / rest.n_used, rel=0.01)


def test_complete_separation_has_no_estimates():
    fit = ss.fit(CLINIC.assign(old=CLINIC["age"] > 50), "old", ["age"], model="logistic")
    assert fit.status == "no_finite_mle"
    assert "complete separation" in str(fit)
    assert fit.to_dict()["coefficients"] == {}


@pytest.mark.parametrize("mean", [1e-2, 1e4, 1e12])
def test_counts_of_any_size_are_fitted(mean):
    rng = np.random.default_rng(0)
    year = rng.integers(2000, 2020, 3000)
    y = np.round(rng.poisson(mean * np.exp(0.05 * (year - 2010))) * rng.uniform(1, 1.4, 3000))
    fit = ss.fit(pd.DataFrame({"y": y, "year": year}), "y", model="poisson")
    residuals = y - fit.predict()["observed_mean"]
    assert abs(residuals @ (year - 2010)) < 1e-8 * y.sum()


def test_overdispersion_is_measured_and_noted():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=5000), "y": rng.negative_binomial(4, 0.5, 5000)})
    fit = ss.fit(table, "y", model="poisson")
    assert "varies 2.0 times as much" in fit.notes[0]
    assert ss.fit(table.assign(y=rng.poisson(4, 5000)), "y", model="poisson").notes == []


@pytest.mark.parametrize("model", ["tobit", "linear"])
def test_the_model_that_suits_a_response_is_suggested(model):
    def notes(response):
        return " ".join(ss.fit(CLINIC, response, ["age"], model=model).notes)

    assert "model='negative_binomial'" in notes("visits")
    assert "model='logistic'" in notes("male")
    assert "may suit" not in notes("score") + notes("cost")
    assert ("use model='tobit'" in notes("cost")) == (model == "linear")
    with pytest.raises(ss.SampleScopeError, match="model='logistic'"):
        notes("cured")


@pytest.mark.parametrize(
    "words",
    [
        *[(0, 1), (1, 2), (False, True), ("No", "Yes"), ("nein", "ja"), ("control", "case")],
        *[("Unchecked", "Checked"), ("not cured", "cured"), ("Non-smoker", "Smoker")],
        *[("disease-free", "disease"), ("no relapse", "Relapse"), ("inactive", "active")],
    ],
)
def test_yes_and_no_may_be_written_in_many_ways(words):
    table = CLINIC.assign(cured=CLINIC["cured"].map(dict(zip(("no", "yes"), words, strict=True))))
    fit = ss.fit(table, "cured", ["dose"], model="logistic")
    expected = ss.fit(CLINIC, "cured", ["dose"], model="logistic").coefficients
    assert_allclose(fit.coefficients, expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"response": "arm", "model": "logistic"}, r"two values, but 'arm' has 3.*== \"a\""),
        ({"response": "score", "model": "poisson"}, "a count is a whole number"),
        ({"response": "score", "model": "logit"}, "one of linear, tobit, logistic"),
        ({"response": "score", "model": "linear", "upper": 30}, "has no limits"),
        ({"response": ["score", "cost"], "model": "linear"}, "takes one response"),
        ({"response": "score", "formula": "~ age"}, "not both"),
        ({}, "No response is chosen"),
    ],
)
def test_a_response_that_does_not_suit_its_model_is_refused(arguments, message):
    with pytest.raises(ss.SampleScopeError, match=message):
        ss.fit(CLINIC, covariates=["age"], **arguments)


@pytest.mark.parametrize("model", PEERS)
def test_the_picture_of_fit_holds_the_table_s_own_shares(model):
    fit = ss.fit(CLINIC, RESPONSES[model], ["age", "dose"], model=model)
    shares = fit_charts(fit)[RESPONSES[model]].table["observed"]
    if RESPONSES[model] == "cured":
        tenths = (10 * fit.predict()["observed_mean"]).astype(int)
        assert_allclose(shares, (CLINIC["cured"] == "yes").groupby(tenths).mean())
    else:
        assert shares.sum() == pytest.approx(1)
        assert model == "linear" or shares[0] == (CLINIC["visits"] == 0).mean()


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize(("model", "response"), [("tobit", "cost"), ("logistic", "cured")])
def test_standard_errors_do_not_depend_on_the_blocks_that_they_are_summed_in(
    model, response, robust, monkeypatch
):
    def errors():
        return ss.fit(CLINIC, response, ["age", "arm"], model=model, robust=robust).table()["se"]

    whole = errors()
    monkeypatch.setattr("samplescope.families.regression.pilot.estimation.BLOCK_ROWS", 37)
    assert_allclose(errors(), whole, rtol=1e-10)
