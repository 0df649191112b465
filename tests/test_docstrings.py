"""Each public name explains itself, with an example that is run here."""

import doctest
import inspect
import typing

import numpy as np
import pandas as pd
import pytest

import samplescope as ss

PUBLIC = {name: getattr(ss, name) for name in ss.__all__}
FUNCTIONS = {name: thing for name, thing in PUBLIC.items() if inspect.isfunction(thing)}
FUNCTIONS["from_functions"] = ss.Study.from_functions


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_documents_all_that_it_takes_and_returns(name):
    text, signature = inspect.getdoc(FUNCTIONS[name]), inspect.signature(FUNCTIONS[name])
    headings = [line for line in text.splitlines() if line and not line.startswith(" ")]
    listed = {word.strip(" *") for line in headings for word in line.split(",")}
    assert {"Parameters", "Returns", "Examples", *signature.parameters} <= listed
    assert signature.return_annotation not in (typing.Any, signature.empty)


@pytest.mark.slow
@pytest.mark.parametrize("name", PUBLIC)
def test_the_examples_give_what_they_say(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    names = {"ss": ss, "np": np, "pd": pd, "__name__": "__main__"}
    for example in doctest.DocTestFinder().find(PUBLIC[name], name, globs=names):
        runner.run(example)
    assert runner.tries > 0, "it has no example"
    assert runner.failures == 0
