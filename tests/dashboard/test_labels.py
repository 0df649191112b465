"""Curves on one chart have labels that are true, and that differ."""

from dataclasses import replace

import pytest

import samplescope as ss
from networks.test_bif import SMALL
from samplescope_dashboard.explorer.subjects import Subject, labels, other_curves
from samplescope_dashboard.your_data.examples import spending

ALONG_D = {"d": (1, 20)}


def generative(*settings):
    return [Subject(ss.GenerativeStudy(**each)) for each in settings]


@pytest.mark.parametrize(
    ("pinned", "current", "expected"),
    [
        ({"d": 3, "kappa": 100}, {"kappa": 100}, ["d = 3, κ = 100", "d = 1"]),
        ({"d": 3, "kappa": 100}, {}, ["d = 3, κ = 100", "d = 1"]),
        ({"d": 3}, {"kappa": 100}, ["d = 3, κ = 1", "d = 1"]),
        ({"d": 3}, {}, ["d = 3", "d = 1"]),
        ({"d": 3, "kappa": 100}, {"d": 2, "kappa": 100}, ["d = 3", "d = 2"]),
        ({"k": 9}, {"k": 9, "x_distribution": "constant"}, ["k = 9, x = Normal", "x = Constant"]),
    ],
)
def test_a_setting_that_matters_to_one_curve_alone_is_named(pinned, current, expected):
    assert labels(generative(pinned, current), {}) == expected


def test_a_setting_counts_if_it_matters_anywhere_on_the_horizontal_axis():
    pinned, current = generative({"kappa": 100}, {})
    assert other_curves([pinned], [current], {}) == []
    assert other_curves([pinned], [current], ALONG_D) == [pinned]
    assert labels([pinned, current], ALONG_D) == ["κ = 100", "κ = 1"]


def test_a_curve_is_drawn_once_however_often_it_is_pinned():
    one, other, current = generative({"d": 2, "k": 3}, {"d": 5, "k": 3}, {"d": 8})
    assert other_curves([one, other, *generative({"d": 2})], [current], ALONG_D) == [one]


def test_uploaded_networks_are_told_apart_even_when_their_files_have_one_name():
    def upload(name, text, method="hc"):
        network = replace(ss.read_bif(text.encode()), name=name)
        return Subject(ss.NetworkStudy(network=network, estimators=[method]))

    changed = SMALL.replace("wet", "damp")
    asia = Subject(ss.NetworkStudy(estimators=["hc"]))
    assert labels([asia, upload("a.bif", SMALL), upload("b.bif", changed)], {}) == [
        "network = asia",
        "network = a.bif",
        "network = b.bif",
    ]
    same_name = [upload("a.bif", SMALL), upload("a.bif", SMALL, "lasso"), upload("a.bif", changed)]
    assert labels(same_name, {}) == [
        "network = a.bif, Hill climbing",
        "network = a.bif, Lasso",
        "network = a.bif (2), Hill climbing",
    ]


def test_two_fits_of_one_table_are_told_apart():
    studies = [ss.fit(spending(), "spending", [column]).study() for column in ("income", "area")]
    fits = [Subject(each.replace(pilot=replace(each.pilot, name="mine.csv"))) for each in studies]
    assert labels(fits, {}) == ["pilot = mine.csv", "pilot = mine.csv (2)"]
