import numpy as np
import pandas as pd
import pytest
from formulaic import Formula
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import samplescope as ss
from support import REFERENCE

CLINIC = pd.read_csv(REFERENCE / "regression" / "clinic.csv")
POWERS = [f"I(age^{power})" for power in range(1, 13)]


def fitted(formula, table=CLINIC, **options):
    return ss.fit(table, formula=formula, **{"model": "linear"} | options)


@pytest.mark.parametrize(
    "term",
    [
        "I(open('{path}', 'w'))",
        "__import__('os').mkdir('{path}')",
        "I(age.tofile('{path}'))",
        "{{open('{path}', 'w')}}",
        "I([open('{path}', 'w') for age in dose])",
        "I((lambda: open('{path}', 'w'))())",
        "C(arm, open('{path}', 'w'))",
        "I(f\"{{open('{path}', 'w')}}\")",
        "`open('{path}', 'w')`",
    ],
)
def test_a_formula_is_never_run(term, tmp_path):
    with pytest.raises(ss.SampleScopeError):
        fitted(f"score ~ {term.format(path=tmp_path / 'made')}")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "name", ["x.1", "class", "größe", "2nd", "_0_", "C", "`body mass (kg)`", "`a~b+c`", "`exit()`"]
)
def test_any_column_can_be_named(name):
    plain = name.strip("`")
    table = CLINIC.rename(columns={"age": plain})
    found = fitted(f"score ~ {name} + I({name}^2) + dose", table).table()
    assert list(found["term"]) == ["intercept", plain, f"I({plain}^2)", "dose"]
    assert_allclose(found["estimate"], fitted("score ~ age + I(age**2) + dose").table()["estimate"])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("score ~ agee", "Did you mean 'age'"),
        ("score ~ age +", "Cannot read the formula"),
        ("score ~ age dose", "Cannot read the formula"),
        ("score ~", "Cannot read the formula"),
        ("score ~ 2:age", "Cannot read the formula"),
        ("score ~ age ~ dose", "Cannot read the formula"),
        ("score ~ age + (age || site)", "one term for one grouping column"),
        ("score ~ (1 | site) + (1 | arm)", "one term for one grouping column"),
        ("score ~ age * (1 | site)", "one term for one grouping column"),
        ("score ~ (1 | arm / site)", "name the outermost"),
        ("score ~ age + (1 | male)", "3 clusters or more"),
        ("score ~ np.log(age)", r"no function 'np.log'.*no prefix"),
        ("score ~ poly(age)", r"poly\(x, 2\)"),
        ("score ~ poly(male, 2)", "more than 2 different values"),
        ("score ~ dose:offset(age)", "a term of its own"),
        ("score ~ cbind(age, dose)", "the response, as in"),
        ("cbind(visits, male) ~ age", "model='logistic'"),
        ('score ~ relevel(arm, "d")', "no level 'd' to be its base"),
        ("score ~ age^2", r"I\(age\^2\)"),
        ("score ~ log(cost)", r"log\(cost\) has no finite value in \d+ of the rows.*cost is 0"),
        ("log(cost) ~ age", r"log\(cost\) has no finite value"),
        ("score ~ I(age^9^9^9)", "no finite value"),
        ("score ~ log(arm)", "'arm', which is text"),
        ('score ~ I(arm == "d")', "no level 'd'"),
        ('score ~ I(age == "d")', "holds numbers"),
        ("score + cost ~ age", "one response"),
        ("log(score) ~ score", "both a response and a covariate"),
        ("age + dose", "No response is chosen"),
        (f"score ~ ({' + '.join(POWERS)})^40", "too many terms"),
        ("score ~ " + " * ".join(POWERS), "too many terms"),
        ("score ~ I" + "(" * 2000 + "age" + ")" * 2000, "Cannot read"),
        ("score ~ " + "age + " * 1000, "at most 5,000 characters"),
        (3, "A formula is text"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_mistake_is_named(formula, message):
    with pytest.raises(ss.SampleScopeError, match=message):
        fitted(formula)


WORDS = ["age", "arm", "dose", "I(", "log(", "C(", "(", ")", "1", "0", "2", ".", '"a"', "~", "`"]
WORDS += ["|", ",", "poly(", "scale(", "offset(", "relevel(", "cbind(", "ref =", "site"]


@given(st.lists(st.sampled_from([*WORDS, *"+-*/:^>", "=="]), max_size=9))
def test_no_formula_ends_in_a_traceback(words):
    try:
        fit = fitted(f"score ~ {' '.join(words)}")
    except ss.SampleScopeError as error:
        message = str(error)
    else:
        message = str(fit)
    assert "_0_" not in message


def test_a_gap_stays_a_gap_in_a_comparison():
    table = CLINIC.assign(cost=CLINIC["cost"].mask(CLINIC.index < 7), arm=CLINIC["arm"].shift(-3))
    fit = fitted('cost > 0 ~ I(arm != "a")', table, model="logistic", na_values=["1"])
    assert fit.n_used == len(table) - 10
    assert "Dropped 10 incomplete rows" in fit.notes[0]


def test_a_formula_may_leave_the_responses_to_the_keyword():
    both = ss.fit(CLINIC, ["cost", "score"], formula="~ log(dose)")
    logged = ss.fit(CLINIC.assign(dose=np.log(CLINIC["dose"])), ["cost", "score"], ["dose"])
    assert_allclose(both.coefficients, logged.coefficients)
    with pytest.raises(ss.SampleScopeError, match="The formula names the response"):
        ss.fit(CLINIC, "cost", formula="score ~ age")


NORMALS = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 7)), columns=list("yabcdef"))
RIGHT_SIDES = st.recursive(
    st.sampled_from("abcde"),
    lambda part: (
        st.builds("({} {} {})".format, part, st.sampled_from("+*:/"), part)
        | st.builds("(({} + f)**{} - {})".format, part, st.integers(1, 3), st.sampled_from("ab"))
    ),
    max_leaves=5,
)


@given(RIGHT_SIDES)
def test_a_formula_has_the_terms_that_formulaic_finds(right):
    ours = fitted(f"y ~ {right}", NORMALS).table()["term"][1:]
    theirs = list(Formula(right))[1:]
    assert [set(term.split(":")) for term in ours] == [set(map(str, t.factors)) for t in theirs]


def test_a_high_power_of_a_few_columns_has_few_terms():
    assert len(fitted("y ~ (a + b + c + d + e + f)^6", NORMALS).table()) == 64
