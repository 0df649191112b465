"""A study whose chance of success can be worked out, as well as simulated."""

from abc import abstractmethod

from samplescope.engine.study import Study


class Calculable(Study):
    """Where its chance is known exactly, that gives the answer, and simulation is the check.

    Elsewhere the answer is simulated, and the textbook's is set beside it. The chance is that of
    an event, or that of another metric keeping within a bound.
    """

    @abstractmethod
    def exact_chance(self, n: int, metric: str, bound: float = 1) -> float:
        """Return the chance at n, or NaN if it is not known exactly."""

    @abstractmethod
    def textbook_chance(self, n: int, metric: str, bound: float = 1) -> float:
        """Return the chance at n by the usual formula, which rises smoothly."""

    def grain(self, n: int) -> float:
        """Return how many standard errors one more counted event is worth.

        Unless that is 0, the exact chance is saw-toothed in n.
        """
        return 0.0
