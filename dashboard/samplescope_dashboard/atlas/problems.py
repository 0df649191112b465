"""The problems on the map, and what is measured for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import samplescope as ss
from samplescope.engine.study import Study


@dataclass(frozen=True)
class Problem:
    """One card. Its exponents are those of the n at which half of the trials succeed."""

    title: str
    question: str
    rate: str
    """What theory says of n."""

    page: str
    study: Study
    sizes: Sequence[int]
    """Those of the small curve."""

    k: Sequence[int] | str
    """The values of k, or why there are none."""

    epsilon: Sequence[float] | str
    """The values of ε, or why there are none. The first is the one at which k is varied."""

    names: Mapping[str, str] = field(default_factory=dict)
    """The settings that play the parts of k and ε, if those are not k and the target."""

    standing: str = "proved"


_HALVED = (0.1, 0.07, 0.05, 0.035, 0.025)
_DECADES = (10, 22, 46, 100, 215, 464, 1000, 2154, 4642, 10_000)
_EXACT = "recovery is exact or it fails"

PROBLEMS = {
    "die": Problem(
        "Learning a die",
        "How many rolls find the chance of each of k faces?",
        "k/ε²",
        *("classics", ss.DiscreteStudy(k=32), _DECADES),
        *((16, 32, 64, 128, 256), _HALVED),
    ),
    "uniformity": Problem(
        "Testing a die",
        "How many rolls tell a fair die from one that is ε off?",
        "√k/ε²",
        *("classics", ss.UniformityStudy(k=1024), (*_DECADES[2:], 21_544, 46_416)),
        *((256, 512, 1024, 2048, 4096), (0.25, 0.35, 0.3, 0.4, 0.2)),
        {"epsilon": "distance"},
    ),
    "linear": Problem(
        "A linear model",
        "How many rows learn the whole law of y from k inputs?",
        "k/ε², up to a logarithm",
        *("explore", ss.GenerativeStudy(k=16, activation="linear"), _DECADES[1:]),
        *((8, 16, 32, 64), _HALVED),
    ),
    "relu": Problem(
        "A ReLU model",
        "And if every negative y is seen as 0?",
        "k/ε², up to a logarithm",
        *("explore", ss.GenerativeStudy(k=16), _DECADES[1:]),
        *((8, 16, 32, 64), _HALVED),
    ),
    "network": Problem(
        "A Bayesian network",
        "How many rows find every link of a tree of k variables?",
        "log k",
        "networks",
        ss.NetworkStudy(
            network="tree", estimators=["lasso"], edge_rule="threshold", threshold=1 / 6
        ),
        *((46, 100, 147, 215, 316, 464, 1000), (8, 16, 32, 64), _EXACT),
        {"k": "nodes"},
    ),
    "halfspace": Problem(
        "Halfspaces",
        "How many labelled points find the plane between the labels?",
        "k/ε by the widest margin; k/ε² by averaging",
        *("classics", ss.HalfspaceStudy(k=16), _DECADES),
        *((8, 16, 32, 64), (0.04, 0.028, 0.02, 0.014, 0.01)),
    ),
    "sparse": Problem(
        "Sparse recovery",
        "How many random sums find 5 spikes among k unknowns?",
        "log k, with a cliff",
        *("classics", ss.SparseStudy(), (10, 12, 15, 18, 20, 22, 26, 32, 38, 46)),
        *((64, 128, 256, 512, 1024), _EXACT),
    ),
    "covariance": Problem(
        "Covariance",
        "How many rows find the variance in every direction?",
        "k/ε²",
        *("classics", ss.CovarianceStudy(), _DECADES),
        *((16, 32, 64, 128), (0.4, 0.28, 0.2, 0.14, 0.1)),
    ),
    "double_descent": Problem(
        "Double descent",
        "Do more rows always help a regression? Here ε is a squared error.",
        "k + σ²k/ε, after a peak at n = k",
        *("classics", ss.DoubleDescentStudy(), (6, 10, 15, 20, 24, 27, 34, 38, 46, 68, 100, 178)),
        *((16, 32, 64, 128), (0.04, 0.02, 0.01, 0.005)),
        standing="exact",
    ),
    "neighbour": Problem(
        "The curse of dimension",
        "In a cube with its opposite faces joined, how many points put the nearest ε away?",
        "(1/ε)ᵏ, which for k = 3 is 1/ε³",
        *("classics", ss.NeighbourStudy(), _DECADES),
        *((2, 3, 4, 5), (0.1, 0.07, 0.05, 0.035)),
    ),
    "heavy_tail": Problem(
        "Heavy tails",
        "How many values find a mean, if some are huge?",
        "1/ε². To be sure costs a power of 1/δ, or by the median of means log(1/δ)",
        *("classics", ss.HeavyTailStudy(), _DECADES),
        *("there is one number to find", (0.04, 0.028, 0.02, 0.014, 0.01)),
    ),
    "regression": Problem(
        "One coefficient",
        "How many rows detect an effect of ε among k inputs?",
        "1/ε², whatever k is",
        *("power", ss.RegressionStudy(model="linear", effect=0.1), _DECADES[1:9]),
        *((1, 2, 4, 8, 16), (0.1, 0.2, 0.14, 0.07, 0.05)),
        {"epsilon": "effect"},
        "asymptotic",
    ),
    "designs": Problem(
        "Study designs",
        "How many subjects show that two groups' means are ε apart?",
        "1/ε²",
        *("power", ss.designs.TwoMeans(difference=2, sd=10), (*_DECADES[:4], 216, 464, 1000, 2154)),
        *("there is one difference to find", (2, 1.4, 1, 0.7, 0.5)),
        {"epsilon": "difference"},
        "asymptotic",
    ),
}
