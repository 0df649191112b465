"""What the explorer says of a test, once it has its answer."""

from samplescope.engine.execution.inquiry import Inquiry
from samplescope.engine.study import Study
from samplescope.engine.target import Target
from samplescope.planning.power.checks import ask_checks
from samplescope.planning.power.cluster_size import ask_cluster_size, has_clusters
from samplescope.planning.power.smallest_effect import ask_smallest_effect
from samplescope.views.parts import SoFar

EFFECT_PRECISION = 0.03


def checks_so_far(so_far: SoFar, study: Study, target: Target, n: int, seed: int) -> list[str]:
    """Return the test's real size at the answer and, after that, what else would do at n."""

    def checks() -> Inquiry[list[str]]:
        return (yield from ask_checks(study, target, so_far.n_needed, seed)).sentences

    def least() -> Inquiry[list[str]]:
        asked = target.metric, n, target.success_rate, seed, EFFECT_PRECISION
        return [(yield from ask_smallest_effect(study, *asked)).sentence]

    def cluster_size() -> Inquiry[list[str]]:
        return [(yield from ask_cluster_size(study, n, target.success_rate, seed)).sentence]

    if (said := so_far.inquire(("checks", target), checks)) is None:
        return []
    if (effect := study.tested_effect) and target.success_rate > (effect.alpha or 0):
        said = said + (so_far.inquire(("smallest effect", n, target), least) or [])
    if has_clusters(study):
        said = said + (so_far.inquire(("cluster size", n, target), cluster_size) or [])
    return said
