"""The common study designs, each stated in its own units. Pass one to `ss.plan` or `ss.power`.

An effect is the treated group's against the control group's, and n counts all who are recruited.
Besides its own settings, a design takes any of these that have a meaning for it.

alpha, alternative
    The level of the test, and "two-sided", "greater" or "less".
allocation
    How many are treated for each control.
dropout
    The share of subjects who give no outcome.
cluster_size, icc
    Whole clusters of this size are randomised, and n counts them. `icc` is the correlation between
    two subjects of one cluster.
non_inferiority, equivalence
    The margin, for one or for two one-sided tests, each at `alpha`.

Examples
--------
>>> ss.plan(ss.designs.TwoMeans(difference=5, sd=10)).groups
(64, 64)
"""

from samplescope.families.designs.anova import Anova, FactorialAnova
from samplescope.families.designs.categories import ContingencyTable, GoodnessOfFit
from samplescope.families.designs.correlation import Correlation
from samplescope.families.designs.one_mean import OneMean, PairedMeans
from samplescope.families.designs.one_proportion import OneProportion
from samplescope.families.designs.paired_proportions import PairedProportions
from samplescope.families.designs.r_squared import RSquared
from samplescope.families.designs.repeated_measures import RepeatedMeasures
from samplescope.families.designs.slopes import Slopes
from samplescope.families.designs.survival import Survival
from samplescope.families.designs.two_means import TwoMeans
from samplescope.families.designs.two_proportions import ABTest, TwoProportions
from samplescope.families.designs.two_rates import TwoRates

__all__ = [
    "ABTest",
    "Anova",
    "ContingencyTable",
    "Correlation",
    "FactorialAnova",
    "GoodnessOfFit",
    "OneMean",
    "OneProportion",
    "PairedMeans",
    "PairedProportions",
    "RSquared",
    "RepeatedMeasures",
    "Slopes",
    "Survival",
    "TwoMeans",
    "TwoProportions",
    "TwoRates",
]
