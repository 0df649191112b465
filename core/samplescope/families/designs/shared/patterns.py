"""Designs whose effect is a whole pattern of means or shares, which one number can scale."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from samplescope.arrays import Array
from samplescope.families.designs.shared.design import Design
from samplescope.families.designs.shared.effect import StatedEffect
from samplescope.families.designs.shared.moments import explained_squares
from samplescope.settings.scales import Scale, even_stops


class PatternDesign(Design):
    """Its test looks for a departure of any kind from a pattern with no effect."""

    effect_setting = "scale"

    scale = Scale(
        1,
        even_stops(0, 3, 0.05),
        (0, 1e6),
        label="Scale of the effect",
        doc="Multiplies the stated differences that are tested. At 0 there are none.",
    )

    @abstractmethod
    def patterns(self) -> tuple[Array, Array]:
        """Return the pattern as it is stated, and the same with no effect."""

    def pattern(self, scale: float | None = None) -> Array:
        """Return the true pattern, or what it would be at another scale."""
        stated, none = self.patterns()
        return none + (self.scale if scale is None else scale) * (stated - none)

    @property
    def tested_effect(self) -> StatedEffect:
        effect = super().tested_effect
        stated, none = self.patterns()
        is_flat = np.abs(stated - none).max() <= 1e-12 * np.abs(stated).max()
        return replace(effect, null=effect.size) if is_flat else effect


def differences(levels: int) -> Array:
    """Return orthonormal contrasts between some levels, one to a row."""
    return np.asarray(np.linalg.svd(np.ones((1, levels)))[2][1:])


def average(levels: int) -> Array:
    """Return the one row, of length 1, that weighs some levels alike."""
    return np.full((1, levels), levels**-0.5)


def noncentrality(contrasts: Array, means: Array, sizes: Array) -> Array:
    """Return that of an F test, given (group, outcome) means in units of their noise."""
    return explained_squares(contrasts, means, sizes, 0 * sizes)[:, None]
