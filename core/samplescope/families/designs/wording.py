"""What a plan and its report say of a design."""

from types import MappingProxyType

from samplescope.engine.target import Target
from samplescope.families.designs.one_proportion import FEWEST_DUE, OneProportion
from samplescope.families.designs.shared.design import UNTESTABLE, Design
from samplescope.families.designs.shared.proportions import ProportionDesign, points
from samplescope.families.designs.shared.signed import SignedDesign
from samplescope.planning.wording import Wording, wording_of
from samplescope.settings.words import percent, sentences, written


@wording_of.register(Design)
class DesignWording(Wording):
    """The words for any design."""

    study: Design
    failures = MappingProxyType({UNTESTABLE: "too little is seen to give a standard error"})

    def goal(self, target: Target) -> str:
        study = self.study
        if target.metric == "detected" or not isinstance(study, SignedDesign):
            return super().goal(target)
        reach = f"± {written(target.threshold)}"
        if isinstance(study, ProportionDesign):
            reach = f"± {points(target.threshold)}"
        elif study.is_ratio:
            reach = f"a factor of {study.estimate_in_words(target.threshold)}"
        confidence, often = (
            percent(1 - study.alpha),
            f" in {percent(target.success_rate)} of studies",
        )
        if self._is_a_survey:
            return f"a {confidence} margin of error of {reach}{often if study.dropout else ''}"
        return f"a {confidence} interval within {reach} for {study.estimand}{often}"

    def assumption(self, target: Target | None = None) -> str:
        if target is None:
            return sentences(self.data(), self.loss())
        hopeless = self.study.tested_effect.why_no_power if target.is_power else ""
        return sentences(hopeless, self.data(), self.loss(), self.analysis(target))

    def data(self) -> str:
        study, unit = self.study, self.study.sampling_unit
        clusters = ratio = ""
        if study.cluster_size:
            clusters = (
                f"Whole clusters of {study.cluster_size:,} {study.subjects} are "
                f"{'sampled' if study.arms == 1 else 'randomised'}, with an intraclass correlation "
                f"of {written(study.icc)}."
            )
        if len(set(unit.groups)) > 1:
            ratio = f"The allocation is {unit.groups[1]}:{unit.groups[0]}, treated to control."
        return sentences(study.truth_in_words(), clusters, ratio)

    def loss(self) -> str:
        return self.study.loss_in_words() if self.study.dropout else ""

    def analysis(self, target: Target) -> str:
        study = self.study
        units = (
            ", on one value for each cluster"
            if study.cluster_size and not study.sampling_unit.events
            else ""
        )
        if target.is_power:
            level = study.tested_effect.level
            claim = (
                study.tested_effect.claim and f"The study is to show {study.tested_effect.claim}."
            )
            return sentences(claim, f"The analysis is {study.test_in_words()}{units}, at {level}.")

        if self._is_a_survey:
            return (
                "The margin is that of the normal approximation at the stated proportion, or "
                f"Wilson's if fewer than {FEWEST_DUE} yeses or noes are due."
            )
        assert isinstance(study, SignedDesign)
        return f"The interval is {study.interval_in_words()}{units}."

    def independence(self) -> str:
        unit = self.study.sampling_unit.name
        lost = "Who is lost has nothing to do with the outcome."
        lost = lost if self.study.dropout else "No allowance is added for drop-out."
        return f"n counts all the {unit} that are recruited, and they are independent. {lost}"

    def assumptions(self, target: Target) -> list[str]:
        return ["The distributions and the values under Methods are the truth."]

    @property
    def _is_a_survey(self) -> bool:
        return isinstance(self.study, OneProportion) and not self.study.cluster_size
