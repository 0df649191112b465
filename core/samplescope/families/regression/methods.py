"""The words of a report: a methods paragraph that can be copied as it is, and the assumptions."""

from importlib.metadata import version

import numpy as np

from samplescope.engine.study import Study
from samplescope.engine.unit import rounded
from samplescope.families.regression.fitted import FittedStudy
from samplescope.families.regression.fitted_term import FittedTermStudy
from samplescope.families.regression.pilot.layer_study import PilotStudy
from samplescope.families.regression.simulation import Regression
from samplescope.families.regression.spread import Spread
from samplescope.families.regression.tested import TestedRegression
from samplescope.families.regression.words import about, percent, with_article
from samplescope.results.plan import Plan

MEASURES = {
    "tv": "the total-variation distance between the fitted and the true law of the response",
    "tv_in_sample": "the total-variation distance from the true law, at the data set's own rows",
    "kl": "the Kullback–Leibler divergence of the fitted law of the response from the true one",
    "prediction_error": "the root-mean-square gap between the fitted and the true mean response, "
    "over fresh rows",
    "parameter_error": "the Euclidean distance between the fitted and the true coefficients",
}


def methods(study: Regression | PilotStudy, plan: Plan) -> str:
    """Return a paragraph to paste into a form."""
    sentences = [
        f"The sample size was found by simulation with SampleScope {version('samplescope')}.",
        study.setting,
    ]
    if isinstance(study, FittedStudy) and study.pilot.spread:
        sentences.append(_spread(study.pilot.spread, study))
    if isinstance(study, TestedRegression):
        sentences += [f"The study is planned for {study.truth_in_words}.", study.in_plain_terms]
    sentences.append(_analysis(study, plan.target.metric))
    if loss := plan.sampling_unit.loss:
        share = f"{100 * loss:.3g}%"
        sentences.append(f"Of the {plan.unit} recruited, {share} were taken to be lost at random.")
    return " ".join([*filter(None, sentences), _result(study, plan)])


def _spread(spread: Spread, study: FittedStudy) -> str:
    matched = []
    if isinstance(spread.sigma, np.ndarray):
        matched.append("the way that their variance differs between rows")
    elif not study.form.has_sigma and study.form.can_spread:
        matched.append("their dispersion")
    if spread.loadings is not None:
        matched.append(f"their correlation within {study.sampling_unit.name}")
    if not matched:
        return ""
    times = f", which makes the estimate's variance {spread.inflation:.3g} times the model's own"
    return f"The responses matched the pilot's in {' and in '.join(matched)}{times}."


def _analysis(study: Regression | PilotStudy, metric: str) -> str:
    method = (
        study.form.method if isinstance(study, Regression) else study.estimators[0].title.lower()
    )
    fitted = f"Each simulated data set was fitted by {method}"
    if not isinstance(study, TestedRegression) or metric in MEASURES:
        return f"{fitted}, and scored by {MEASURES[metric]}."
    several, form = len(study.contrast) > 1, study.form
    statistic, errors = ("Wald", "Wald χ²")[several], ""
    if study.test.robust:
        kind = "cluster-robust (CR2)" if form.opens_cluster is not None else "robust (HC2)"
        errors = f", with {kind} standard errors and Bell–McCaffrey degrees of freedom"
    elif form.models_clusters:
        errors = ", with Satterthwaite degrees of freedom"
    if study.test.robust or form.noise_setting:
        statistic = "F" if several else "t"
    if metric == "half_width":
        interval = "t" if statistic in ("t", "F") else "Wald"
        whose = f"the widest {interval} interval" if several else f"the {interval} interval"
        return f"{fitted}, and scored by the half-width of {whose}{errors}."
    test = f"{'an' if statistic == 'F' else 'a'} {statistic} test at {study.level_in_words}{errors}"
    return (
        f"{fitted}, and {study.subject} was tested by {test}. A data set in which that term could "
        "not be estimated counted as detecting nothing."
    )


def _result(study: Study, plan: Plan) -> str:
    if not (plan.n and plan.interval):
        return f"The target was not reached by n = {plan.max_n:,}."
    n, (low, high), unit = rounded(plan.n), map(about, plan.interval), plan.sampling_unit
    rows = f", or {about(round(n * unit.rows))} rows," if unit.rows != 1 else ""
    is_power = plan.target.metric == "detected"
    goal = f"{percent(plan.target.success_rate)} power" if is_power else plan.target.goal
    result = (
        f"In {plan.trials:,} simulated studies, it took {n:,} {plan.unit}{rows} to reach {goal} "
        f"(95% Monte Carlo interval {low} to {high} {plan.unit})."
    )
    if isinstance(study, TestedRegression) and (events := study.expected_events(n)) is not None:
        return f"{result} Such a study is expected to have {about(round(events))} events."
    return result


def assumptions(study: Regression | PilotStudy, plan: Plan) -> list[str]:
    """Return what the answer takes for granted."""
    said = [
        study.assumption or "The stated model, its coefficients and its law of x are the truth."
    ]
    if isinstance(study, FittedTermStudy) and plan.target.metric == "detected":
        size = study.in_own_terms(study.fitted_effect)
        estimate = f"{with_article(study.ratio_name or 'effect')} of {size}"
        said.append(
            "The effect is the pilot's own estimate, which is noisy, and too large on average if "
            "it was picked for being large. The smallest effect that matters is a safer choice."
            if study.effect is None
            else f"The effect was chosen; the pilot's estimate is {estimate}. The other slopes, "
            "and the average of the linear predictor, are as fitted."
        )
    lost = (
        "Who is lost has nothing to do with the outcome."
        if plan.sampling_unit.loss
        else "None is lost altogether."
    )
    return [
        *said,
        f"n counts the {plan.unit} of all groups together, and they are independent. {lost}",
        "The interval for n covers the simulation's own noise, and no error in these assumptions.",
    ]
