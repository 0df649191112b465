"""What a plan and its report say of a regression."""

from types import MappingProxyType

import numpy as np

from samplescope.engine.target import Target
from samplescope.families.regression.fitted.study import FittedStudy
from samplescope.families.regression.fitted.term import FittedTermStudy
from samplescope.families.regression.inference.analysis import TOO_FEW_UNITS
from samplescope.families.regression.models.base import response_in_words
from samplescope.families.regression.models.counts import TOO_LARGE
from samplescope.families.regression.simulation import Regression
from samplescope.families.regression.study import RegressionStudy
from samplescope.families.regression.tested import TestedRegression
from samplescope.numerics.censored.status import EXPLANATIONS, Status
from samplescope.numerics.draws.covariates import YesNo
from samplescope.planning.wording import Wording, wording_of
from samplescope.settings.validation import short_repr
from samplescope.settings.words import about, percent, sentences, with_article, written


@wording_of.register(Regression)
class RegressionWording(Wording):
    """The words for the errors of a whole fit."""

    study: Regression
    failures = MappingProxyType(
        EXPLANATIONS
        | {
            Status.SEPARATED: "some rows are predicted with certainty, so a weight is infinite",
            Status.RANK_DEFICIENT: "a level is not drawn, or the rows are too few for the terms",
            Status.ALL_CENSORED: "every response is at a limit",
            TOO_LARGE: "a count is beyond 10¹⁵",
            TOO_FEW_UNITS: "a group is too small to give a standard error",
        }
    )

    def data(self) -> str:
        study, matched = self.study, []
        if not (isinstance(study, FittedStudy) and (spread := study.pilot.spread)):
            return super().data()
        if isinstance(spread.sigma, np.ndarray):
            matched.append("the way that their variance differs between rows")
        elif not study.form.has_sigma and study.form.can_spread:
            matched.append("their dispersion")
        if spread.loadings is not None:
            matched.append(f"their correlation within {study.sampling_unit.name}")
        said = (
            f"The responses matched the pilot's in {' and in '.join(matched)}, which makes the "
            f"estimate's variance {spread.inflation:.3g} times the model's own."
        )
        return sentences(super().data(), said if matched else "")

    def analysis(self, target: Target) -> str:
        return f"{self._fitted}, and scored by {self.study.metrics[target.metric].definition}."

    @property
    def _fitted(self) -> str:
        return f"Each simulated data set was fitted by {self.study.form.method}"


class TermWording(RegressionWording):
    """The words for the test or the interval of one term."""

    study: TestedRegression

    def goal(self, target: Target) -> str:
        if target.metric != "half_width":
            return super().goal(target)
        effect, reach = self.study.tested_effect, f"± {target.threshold:g}"
        whose = f"each level of {effect.subject}" if effect.is_a_span else effect.subject
        whose += f" ({effect.qualifier})" if effect.qualifier else ""
        if effect.ratio_name:
            reach += f" (a factor of {effect.written(target.threshold)} in the {effect.name})"
        interval = f"a {percent(1 - self.study.alpha)} interval within {reach} for {whose}"
        return f"{interval} in {percent(target.success_rate)} of trials"

    def analysis(self, target: Target) -> str:
        if target.metric in Regression.metrics:
            return super().analysis(target)
        effect, form, errors = self.study.tested_effect, self.study.form, ""
        if robust := self.study.test.robust:
            kind = "cluster-robust (CR2)" if form.opens_cluster is not None else "robust (HC2)"
            errors = f", with {kind} standard errors and Bell–McCaffrey degrees of freedom"
        elif form.models_clusters:
            errors = ", with Satterthwaite degrees of freedom"
        one, several = ("t", "an F") if robust or form.noise_setting else ("Wald", "a Wald χ²")
        if target.metric == "half_width":
            interval = f"the widest {one}" if effect.is_a_span else f"the {one}"
            return f"{self._fitted}, and scored by the half-width of {interval} interval{errors}."
        test = f"{several if effect.is_a_span else f'a {one}'} test at {effect.level}{errors}"
        return (
            f"{self._fitted}, and {effect.subject} was tested by {test}. A data set in which that "
            "term could not be estimated counted as detecting nothing."
        )

    def expectation(self, n: int) -> str:
        if (events := self.study.expected_events(n)) is None:
            return ""
        return f"Such a study is expected to have {about(round(events))} events."


@wording_of.register(RegressionStudy)
class StatedWording(TermWording):
    """The words for a regression with no pilot."""

    study: RegressionStudy

    def goal(self, target: Target) -> str:
        goal, has_two_groups = super().goal(target), isinstance(self.study.x_distribution, YesNo)
        return f"{goal}, with both groups counted" if goal and has_two_groups else goal

    def in_plain_terms(self) -> str:
        study, x = self.study, self.study.subject
        means = study.form.mean(study.intercept + np.array([0, study.effect]), study.truth.sigma)
        what, at_0, at_1 = response_in_words(study.form.kind, *means.tolist())
        others = ", with the other inputs at 0" if study.k > 1 else ""
        return f"The {what} is {at_0} at {x} = 0 and {at_1} at {x} = 1{others}."

    def data(self) -> str:
        study = self.study
        law, model = study.x_distribution, study.form
        details = "".join(f", {name} {short_repr(v)}" for name, v in law.values().items())
        inputs = "one input x" if study.k == 1 else f"{study.k} inputs"
        truths = [f"The {model.scale} was {written(study.intercept)} where x is 0"]
        if study.k > 1:
            truths.append(f"each other input had the coefficient {written(study.other_effects)}")
        if model.noise_setting:
            noise = "the noise's standard deviation" if model.has_sigma else "the dispersion"
            truths.append(f"{noise} was {written(getattr(study, model.noise_setting))}")
        limit = ", censored below at 0" if model.takes_limits else ""
        return (
            f"Each simulated row had {inputs} ({law.title.lower()}{details}), and a response from "
            f"a {model.title} model{limit}. {', and '.join(truths)}."
        )

    def assumptions(self, target: Target) -> list[str]:
        return ["The stated model, its coefficients and its law of x are the truth."]


@wording_of.register(FittedTermStudy)
class FittedTermWording(TermWording):
    """The words for one term of a pilot's fit."""

    study: FittedTermStudy

    def cautions(self) -> list[str]:
        study, effect, cautions = self.study, self.study.tested_effect, []
        if partners := study.words.partners:
            cautions.append(
                f"This is not the overall effect of {effect.subject}, since the fit also has "
                f"{partners}. For that, leave those terms out."
            )
        if all(effect.size * end < 0 for end in study.pilot_interval):
            cautions.append(
                f"The pilot's own estimate, {effect.written(study.fitted_effect)}, plainly "
                "points the other way. Check the direction of the effect."
            )
        return cautions

    def in_plain_terms(self) -> str:
        study = self.study
        form, truth, x, words = study.form, study.truth, study.pilot.x, study.words
        eta = form.predictor(x, truth.weights)
        if not words.groups:
            what, mean = response_in_words(form.kind, form.mean(eta, truth.sigma).mean())
            return sentences(f"The {what} is {mean} overall.", words.layout)
        j = study.pilot.terms[study.subject][0]
        etas = (eta + (at - x[:, j]) * truth.weights[j] for at in (x[:, j].min(), x[:, j].max()))
        means = [form.mean(each, truth.sigma).mean() for each in etas]
        what, first, second = response_in_words(form.kind, *means)
        each = f"{first} for {words.groups[0]} and {second} for {words.groups[1]}"
        kept = "" if study.effect is None else ", which lie about the pilot's overall level"
        return sentences(f"The {what} is {each}{kept}.", words.layout)

    def assumptions(self, target: Target) -> list[str]:
        effect = self.study.tested_effect
        estimate = f"{with_article(effect.name)} of {effect.written(self.study.fitted_effect)}"
        of_the_effect = (
            "The effect is the pilot's own estimate, which is noisy, and too large on average if "
            "it was picked for being large. The smallest effect that matters is a safer choice."
            if effect.is_as_fitted
            else f"The effect was chosen; the pilot's estimate is {estimate}. The other slopes, "
            "and the average of the linear predictor, are as fitted."
        )
        return [self.assumption(), of_the_effect] if target.is_power else [self.assumption()]
