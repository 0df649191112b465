import asyncio

import numpy as np
import pandas as pd
import pytest

from samplescope import SampleScopeError
from samplescope_dashboard.compute.shared import once
from samplescope_dashboard.your_data import shelf
from samplescope_dashboard.your_data.analysis import analyse_regression
from samplescope_dashboard.your_data.examples import patients, spending
from samplescope_dashboard.your_data.source import open_upload
from support import REFERENCE, run_async


def opened(table):
    return open_upload(table.to_csv(index=False).encode(), {})


def test_a_stray_word_does_not_change_the_guessed_response():
    table = spending().astype({"spending": object})
    table.loc[3, "spending"] = "oops"
    assert opened(table).responses == ["spending"]


@pytest.mark.parametrize(
    ("file", "response"), [("lab_nd.csv", "lead"), ("two_detection_limits.csv", "nitrate")]
)
def test_a_column_of_non_detects_is_the_guessed_response(file, response):
    assert open_upload((REFERENCE / "tables" / file).read_bytes(), {}).responses == [response]


def test_the_guess_leaves_out_ids_and_says_where_it_stops():
    rng = np.random.default_rng(0)
    ids = pd.DataFrame({"row": rng.permutation(400), "household_id": rng.integers(150, size=400)})
    more = pd.DataFrame(rng.random((400, 15))).add_prefix("x")
    source = opened(pd.concat([ids, spending(), more], axis=1))
    assert source.covariates == ["income", "children", "area", *more.columns[:9]]
    assert "IDs: 'row', 'household_id'. Only the first 12 of 18" in source.about_guess


@pytest.mark.parametrize(
    ("response", "message"), [(["y"], "“Decimal mark” = Point or"), ([], "No response is chosen")]
)
def test_messages_use_the_page_s_words(response, message):
    table = open_upload(b"y\tx\n1,234\t1\n5,678\t2\n", {}).table
    with pytest.raises(SampleScopeError, match=message):
        analyse_regression(table, {"response": response})


def test_a_full_shelf_forgets_the_file_left_longest(monkeypatch):
    monkeypatch.setattr(shelf, "MAX_BYTES", 20)

    async def fill():
        kept = shelf.Shelf()
        for key in "abac":
            kept.put(key, shelf.File(key, bytes(10)))
        return [key for key in "abc" if kept.get(key)]

    assert run_async(fill()) == ["a", "c"]


@pytest.mark.parametrize(
    ("file", "response", "term"),
    [
        ("yes_no_response.csv", "y", "arm"),
        ("clustered_yes_no.csv", "passed", "arm"),
        ("redcap_labels.csv", "fell", "age"),
        ("small_centre.csv", "relapse", "arm"),
        ("overdispersed.csv", "visits", "arm"),
        ("rare_level.csv", "score", "arm"),
        ("random_slopes.csv", "y", "day"),
    ],
)
def test_an_outcome_of_any_kind_is_the_guessed_response(file, response, term):
    source = open_upload((REFERENCE / "pilots" / file).read_bytes(), {})
    assert source.responses == [response]
    chosen = {"response": response, "covariates": source.covariates[::-1]}
    assert analyse_regression(source.table, chosen, "", True).term == term


def test_a_table_of_categories_has_no_guessed_response():
    assert opened(patients()).responses == []


def test_an_example_is_worked_out_once_even_if_its_first_visitor_leaves():
    calls = []

    class Client:
        async def submit(self, errand):
            await asyncio.sleep(0.01)
            calls.append(self)
            return errand.claim(None).call()

    async def room():
        visits = [asyncio.create_task(once(Client(), "example", object)) for _ in range(5)]
        await asyncio.sleep(0)
        visits[0].cancel()
        return await asyncio.gather(*visits[1:], *(once(Client(), None, object) for _ in "ab"))

    assert len(set(map(id, run_async(room())))) == len(calls) == 3
