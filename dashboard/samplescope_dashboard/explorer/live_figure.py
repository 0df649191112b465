"""A fixed figure whose points stream in."""

from samplescope.charts.figure import Figure
from samplescope.charts.spec import Chart
from samplescope.experiments.trials import Experiment
from samplescope_dashboard.compute.pool import Client
from samplescope_dashboard.explorer.tracks import Place, Track


class LiveFigure:
    """The places that a figure needs, and its charts at any moment."""

    def __init__(self, client: Client, figure: Figure, seed: int) -> None:
        self.figure = figure
        self._series: list[dict[float, Place]] = []
        for series in figure.series:
            points = {x: figure.point(series, x) for x in figure.xs}
            self._series.append(
                {
                    x: Place(client.ledger(Experiment(study, seed, figure.metrics)), n)
                    for x, (study, n) in points.items()
                }
            )
        self.places = [place for places in self._series for place in places.values()]

    def tracks(self, trials: int) -> list[Track]:
        """Return each series with its rows so far."""
        pairs = zip(self.figure.series, self._series, strict=True)
        return [Track(series.label, places, trials) for series, places in pairs]

    def charts(self, trials: int) -> list[Chart]:
        """Draw the rows so far."""
        return self.figure.charts([track.rows for track in self.tracks(trials)])
