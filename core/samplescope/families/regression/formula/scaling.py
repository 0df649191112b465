"""Centre and scale a regression's terms, and set aside those that add nothing."""

from dataclasses import dataclass

import numpy as np

from samplescope.arrays import Array, Mask

REDUNDANT = 1e-10  # the share of a term's variance that the terms before it leave unexplained


@dataclass(frozen=True, eq=False)
class Scaling:
    """Terms of unit size, as z = (x − centre) / scale over the terms kept."""

    centre: Array
    scale: Array
    kept: Mask
    entangled: Mask
    """The terms that take part in some redundancy, whether kept or not."""

    @classmethod
    def of(cls, x: Array, intercept: bool) -> "Scaling":
        """Measure x, whose first column is the intercept if there is one."""
        constant = np.ptp(x, axis=0) == 0
        centre = np.where(constant, x[0], x.mean(axis=0)) * intercept
        centre[:intercept] = 0
        scale = np.maximum(np.abs(x.max(axis=0) - centre), np.abs(x.min(axis=0) - centre))
        scale[scale == 0] = 1
        blocks = ((x[i : i + 50_000] - centre) / scale for i in range(0, len(x), 50_000))
        gram = np.sum([block.T @ block for block in blocks], axis=0)

        kept, entangled = np.zeros((2, len(gram)), dtype=bool)
        for j in range(len(gram)):
            slopes = np.linalg.solve(gram[np.ix_(kept, kept)], gram[kept, j])
            if gram[j, j] - gram[kept, j] @ slopes > REDUNDANT * gram[j, j]:
                kept[j] = True
                continue
            entangled[j] = True
            entangled[kept] |= np.abs(slopes) > 1e-6
            if intercept:  # centring hides the intercept's part
                offset = centre[j] / scale[j] - slopes[1:] @ (centre / scale)[kept][1:] + slopes[0]
                entangled[0] = entangled[0] or abs(offset) > 1e-6
        return cls(centre, scale, kept, entangled)

    def apply(self, x: Array) -> Array:
        """Return the kept terms, centred and scaled."""
        z = x.compress(self.kept, axis=1)
        z -= self.centre[self.kept]
        z /= self.scale[self.kept]
        return z

    @property
    def to_raw(self) -> Array:
        """The matrix that turns coefficients on z into coefficients on all the raw terms."""
        back = np.diag(1 / self.scale)
        back[0] -= self.centre / self.scale
        return back[:, self.kept]
