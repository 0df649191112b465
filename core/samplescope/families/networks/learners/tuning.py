"""The settings of the regression estimators, declared once for studies and for real tables."""

from dataclasses import fields

import param

from samplescope.families.networks.learners.estimators import Tuning
from samplescope.settings.base import Settings


class TuningSettings(Settings):
    """Radius, penalty, encoding, and the rule that turns weights into edges."""

    radius = param.Number(
        1.0,
        bounds=(0, 10_000),
        softbounds=(0.1, 100),
        label="Radius",
        doc="The adversary's budget is this over n. At 0 the robust methods are the lasso.",
    )
    penalty = param.Number(
        None,
        bounds=(0, 10),
        softbounds=(0, 0.2),
        step=0.005,
        allow_None=True,
        label="Penalty",
        doc="Pushes weak blocks of weights to 0. Auto: ½√(ln nodes / n).",
    )
    encoding: "param.Selector[str]" = param.Selector(
        default="effects",
        objects={"Effects": "effects", "Dummy": "dummy"},
        label="Encoding",
        doc="A variable's last state is coded as all −1, or as all 0.",
    )
    edge_rule: "param.Selector[str]" = param.Selector(
        default="auto",
        objects={"Auto": "auto", "Threshold": "threshold", "Oracle (sees the truth)": "oracle"},
        label="Edge rule",
        doc="How weights become edges. Auto drops those that other variables account for. "
        "The oracle picks the best threshold, as no real user can.",
    )
    threshold = param.Number(
        0.1,
        bounds=(0, 10),
        softbounds=(0, 1),
        step=0.01,
        label="Threshold",
        doc="A pair is an edge when its block of weights is larger than this.",
    )

    @property
    def tuning(self) -> Tuning:
        """The current values, for an estimator."""
        return Tuning(**{field.name: getattr(self, field.name) for field in fields(Tuning)})
