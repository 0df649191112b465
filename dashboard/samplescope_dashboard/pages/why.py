"""Why it works: three steps of the proof, as live pictures."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import param

from samplescope.charts.figure import Figure, Measure, Plot, Series
from samplescope.charts.marks import Chart
from samplescope.engine.seeding import MAX_SEED
from samplescope.families.generative.charts.likelihood_ratio import likelihood_ratio_chart
from samplescope.families.generative.study import GenerativeStudy
from samplescope.numerics.draws.covariates import Covariates
from samplescope.settings.base import Settings
from samplescope.settings.choices import Choice
from samplescope.views.settings import seed_parameter, trials_parameter
from samplescope_dashboard.compute.cache import TrialsAt
from samplescope_dashboard.compute.jobs import Memo
from samplescope_dashboard.explorer.comparison import curve_sizes
from samplescope_dashboard.explorer.live.figure import FigureSource
from samplescope_dashboard.explorer.live.run_jobs import RunJobs
from samplescope_dashboard.explorer.live.source import Draw
from samplescope_dashboard.link import Link
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.charts.gallery import ChartGallery
from samplescope_dashboard.ui.inputs.forms import form, watch
from samplescope_dashboard.ui.layout import reading_column
from samplescope_dashboard.ui.parts import Box, Markup
from samplescope_dashboard.ui.screen import Screen

INTRODUCTION = (
    "Why does maximum likelihood need about k/ε² samples, whatever the law of x and however "
    "large the weights? The pictures are simulated; the bounds in the first are proved."
)
STEPS = {
    "1. Far models are unlikely": (
        "Each blue dot is a model near the truth, placed by its TV and by how much less likely it "
        "makes the data. A model at TV ε has an expected log-likelihood ratio of at most −2ε², "
        "and once n is well above 1/ε² its observed ratio stays below −ε²/4.",
        "The fit maximises the likelihood, so its ratio is at least 0. Only models close to the "
        "truth get that high. Raise n, and the dots close in on their expectations.",
    ),
    "2. What holds on the sample holds on fresh x": (
        "The likelihood sees only the x in the data, so step 1 bounds TV on those. TV on fresh x "
        "is larger at first, and the two come together as n grows.",
        "Nothing here asks x to be bounded or well behaved, because TV given x is never above 1. "
        "Change the law of x: they still meet.",
    ),
    "3. The weights need not be learned": (
        "With nearly collinear inputs, or a bias that makes almost every output 0, the data say "
        "little about some weights, and the parameter error is huge. Where most fits have no "
        "finite maximum it is infinite, and not drawn.",
        "TV stays as small as ever: a direction that the data cannot see is one that hardly "
        "changes the distribution. That is why the guarantee is stated in TV.",
    ),
}
XS = curve_sizes(3)[3:13]


class WhyView(Settings):
    """The settings of the three pictures."""

    n = param.Integer(
        100,
        bounds=(10, 10_000),
        label="Samples n",
        doc="The size of the data set in the first picture.",
    )
    k = param.Integer(10, bounds=(1, 20), label="Inputs k", doc="The dimension of x, in all three.")
    x_distribution = Choice(Covariates, "normal", label="Law of x", doc="")
    trials = trials_parameter(60)
    seed = seed_parameter()
    trial = param.Integer(0, bounds=(0, MAX_SEED))


def in_and_out_of_sample(study: GenerativeStudy) -> Figure:
    """Return the second picture."""
    measures = [Measure("tv", "On fresh x"), Measure("tv_in_sample", "On the sample's own x")]
    ratio = Measure("tv_in_sample", "Fresh over own", lambda row: row["tv"] / row["tv_in_sample"])
    plots = [Plot("Mean TV", measures), Plot("Mean ratio", [ratio], log=False, floor=0.95)]
    return Figure("", "", "n", XS, [Series("", study)], plots)


def unlearnable_weights(k: int) -> Figure:
    """Return the third picture."""
    bias = -round(2.7 * (k + 1) ** 0.5)  # about 1 output in 300 is positive
    series = [
        Series("Normal x", GenerativeStudy(k=k)),
        Series("Correlated x", GenerativeStudy(k=k, x_distribution="correlated", weights="random")),
        Series(f"Bias −{-bias}", GenerativeStudy(k=k, bias=bias)),
    ]
    plots = [
        Plot("Median parameter error", [Measure("parameter_error")], median=True),
        Plot("Mean TV", [Measure("tv")]),
    ]
    return Figure("", "", "n", XS[3:], series, plots)


class WhyPage(FigureSource):
    """Three pictures, each with a few sentences."""

    def __init__(self, screen: Screen, view: WhyView) -> None:
        super().__init__(screen)
        self.view = view
        self._galleries = [ChartGallery(screen, 340) for _ in STEPS]
        texts = [Markup(html.tag("h2", k) + html.paragraphs(v, "prose")) for k, v in STEPS.items()]
        resample = Bar(Button("Resample", lambda: setattr(view, "trial", view.trial + 1)))
        first, second, third = self._galleries
        self.layout = reading_column(
            Markup(html.tag("h1", "Why it works") + html.paragraphs([INTRODUCTION], "prose")),
            Box(form([view], ["k"]), form([view], ["x_distribution"]), css="gallery"),
            self.progress,
            self.notice,
            Box(Box(texts[0], form([view], ["n"]), resample), first, css="gallery large"),
            Box(texts[1], second),
            Box(texts[2], third),
        )
        watch(view, self.refresh)

    def pictures(self, jobs: RunJobs) -> Iterator[Draw]:
        view = self.view.replace()
        study = GenerativeStudy(k=view.k, x_distribution=view.x_distribution)
        figures = [in_and_out_of_sample(study), unlearnable_weights(view.k)]
        second, third = self.order(jobs, figures, view.trials, view.seed)
        self.sentences = [INTRODUCTION, *chain(*STEPS.values()), f"{study!r}, seed {view.seed}"]
        log, key = second.places[0].log, ("ratio", view.n, view.trial)
        draw = partial(likelihood_ratio_chart, log.experiment, view.n, view.trial)
        while True:
            first = jobs.result(key, Memo(TrialsAt(log, 10 * view.n), key, draw))
            simulated = [figure.charts(view.trials) for figure in (second, third)]
            yield partial(self._draw, [[first] if first else [], *simulated])

    def clear(self) -> None:
        for each in self._galleries:
            each.fade()

    def _draw(self, steps: Sequence[Sequence[Chart]]) -> None:
        for step, (each, charts) in enumerate(zip(self._galleries, steps, strict=True), start=1):
            if charts:
                each.show({f"why {step}.{i}": chart for i, chart in enumerate(charts)})
            else:
                each.fade()


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    view = WhyView()
    link.bind(view)
    page = WhyPage(screen, view)
    page.start()
    return page.layout
