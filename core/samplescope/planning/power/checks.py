"""What to look at before trusting a plan for power: the test's real size, and the pilot's luck."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from samplescope.engine.execution.inquiry import Inquiry, together
from samplescope.engine.study import Study
from samplescope.engine.target import Target
from samplescope.engine.trials import Experiment
from samplescope.planning import effects
from samplescope.planning.plans.answer import Plan
from samplescope.planning.plans.planner import Planner
from samplescope.planning.power.at_n import Power, ask_power
from samplescope.settings.words import about, rounded

SIMULATED_ROWS = 20_000
FEWEST_UNITS = 200  # below which the large-sample formula is too hopeful
PRECISION = 0.06


class Need(NamedTuple):
    """The n that a variant of a study needs, or None if that is unknown or no n will do."""

    n: int | None
    simulated: bool
    """If it is neither this nor exact, n is too large to simulate, and comes from a formula."""

    exact: bool = False

    @classmethod
    def of(cls, plan: Plan) -> "Need":
        """Return what a plan found."""
        return cls(plan.n, not plan.exact, plan.exact)

    def in_words(self, study: Study) -> str:
        """Return words to follow "it takes"."""
        unit = study.sampling_unit.name
        if self.n is None:
            return f"more than {most_simulated(study):,} {unit}"
        how = "" if self.simulated else ", by the large-sample formula"
        return f"about {about(self.n)} {unit}{how}"


def most_simulated(study: Study) -> int:
    """Return the n above which a variant of the study is left to the large-sample formula."""
    if study.rows_drawn(study.largest_n) <= SIMULATED_ROWS:
        return study.largest_n
    return max(rounded(round(SIMULATED_ROWS / study.rows_drawn(1))), FEWEST_UNITS)


def ask_need(study: Study, target: Target, seed: int) -> Inquiry[Need]:
    """Find a rough n for a variant of the main study."""
    guess = effects.n_by_formula(study, target.success_rate) if target.is_power else None
    if guess and guess > most_simulated(study):
        return Need(guess, False)
    planner = Planner(study, target, PRECISION, min(2 * most_simulated(study), study.largest_n))
    return Need.of((yield from planner.inquire(Experiment(study, seed, [target.metric]))))


@dataclass(frozen=True)
class Checks:
    """How the test fares at the answer, and the n at the ends of the pilot's interval."""

    at_answer: Power | None
    ends: dict[float, Need]
    """By effect. An end that lies beyond 0 is left out."""

    sentences: list[str]

    def to_dict(self) -> dict[str, Any]:
        """Return JSON-ready data."""
        return {
            "at_answer": self.at_answer and self.at_answer.to_dict(),
            "ends": [{"effect": e, "n": n, "simulated": s} for e, (n, s, _) in self.ends.items()],
            "sentences": self.sentences,
        }


def ask_checks(study: Study, target: Target, n: int | None, seed: int) -> Inquiry[Checks]:
    """Check the plan that gave this n. A target other than power has nothing to check."""
    if not target.is_power:
        return Checks(None, {}, [])
    effect = study.tested_effect
    sizes = effects.plausible_sizes(effect) if effect else []
    variants = [effects.with_effect(study, size) for size in sizes]
    inquiries: list[Inquiry[Any]] = [ask_need(variant, target, seed) for variant in variants]
    if n:
        inquiries.append(ask_power(study, target.metric, n, seed))
    found = yield from together(inquiries)
    ends, at_answer = dict(zip(sizes, found, strict=False)), found[-1] if n else None
    needs = {size: need.in_words(study) for size, need in ends.items()}
    said = [effect.why_no_power, effects.across_the_interval(effect, needs)] if effect else []
    return Checks(at_answer, ends, [*filter(None, said), *(at_answer.checks if at_answer else [])])
