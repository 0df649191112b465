"""Plan from a pilot of a known process, then run that process at the planned n, and count.

Nothing here draws as SampleScope does. The pilots are large, so that their own noise is small
beside that of the trials: it is allowed for as 3% of n, together with the search's.
"""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import special, stats

import samplescope as ss
from support import InProcess

pytestmark = pytest.mark.slow

RUNS = 2000
POWER_PER_LOG_N = 0.39  # the slope of a z test's power, at 80%


class Columns(dict):
    """Arrays by name. A DataFrame would take ten times as long as drawing them."""

    def assign(self, **columns):
        return Columns(self | {k: v(self) if callable(v) else v for k, v in columns.items()})

    @property
    def rows(self):
        return len(self["x"])


def rows(n, rng, share=0.5):
    return Columns(x=(rng.random(n) < share) * 1.0)


def clusters(n, size):
    ids = np.repeat(np.arange(n), size)
    return Columns(subject=ids, x=ids % 2 * 1.0, day=np.tile(np.arange(size), n))


def per_cluster(table, draws):
    return draws[table["subject"]]


def small_wild_group(n, rng):
    table = rows(n, rng, 0.2)
    return table.assign(y=0.8 * table["x"] + (1 + 2 * table["x"]) * rng.normal(size=n))


def small_steady_group(n, rng):
    table = rows(n, rng, 0.2)
    return table.assign(y=0.8 * table["x"] + (3 - 2 * table["x"]) * rng.normal(size=n))


def fanning_out(n, rng):
    x = rng.uniform(-2, 2, n)
    return Columns(x=x, y=0.25 * x + np.exp(0.6 * x) * rng.normal(size=n))


def with_gaps(n, rng):
    table = rows(n, rng)
    return table.assign(
        y=np.where(rng.random(n) < 0.3, np.nan, table["x"] / 2 + rng.normal(size=n))
    )


def repeated(n, rng):
    table = clusters(n, 4)
    own = per_cluster(table, rng.normal(size=n))
    return table.assign(y=0.6 * table["x"] + own + rng.normal(size=table.rows))


def own_slopes(n, rng):
    table = clusters(n, 6)
    level, slope = (per_cluster(table, rng.normal(0, sd, n)) for sd in (3, 0.8))
    return table.assign(y=level + (0.35 + slope) * table["day"] + rng.normal(size=table.rows))


def clustered_yes_no(n, rng):
    table = clusters(n, 12)
    chance = np.where(np.arange(n) % 2, 0.45, 0.3)  # an odds ratio of 1.909
    own = per_cluster(table, rng.beta(6 * chance, 6 * (1 - chance)))
    return table.assign(y=(rng.random(table.rows) < own) * 1)


def yes_no_with_own_slopes(n, rng):
    table = clusters(n, 10).assign(day=lambda t: t["day"] % 2)
    chances = rng.beta(4 * np.array([0.4, 0.5]), 4 * np.array([0.6, 0.5]), (n, 2))
    return table.assign(y=(rng.random(table.rows) < chances[table["subject"], table["day"]]) * 1)


def counts_with_many_zeros(n, rng):
    table = rows(n, rng)
    return table.assign(y=rng.poisson(5 * 1.35 ** table["x"]) * (rng.random(n) < 0.65))


def steady_counts(n, rng):
    table = rows(n, rng)
    return table.assign(y=rng.binomial(10, 0.5 * 1.12 ** table["x"]))


def counts_over_time(n, rng):
    table = rows(n, rng).assign(years=rng.uniform(0.2, 3, n))
    return table.assign(y=rng.poisson(table["years"] * 1.4 ** table["x"] * rng.gamma(2, 1, n)))


def repeated_counts(n, rng):
    table = clusters(n, 4)
    return table.assign(y=rng.poisson(per_cluster(table, rng.gamma(2.5, 2, n)) * 1.4 ** table["x"]))


def batches(n, rng):
    table = rows(n, rng).assign(size=rng.integers(5, 30, n))
    chance = special.expit(-0.5 + 0.5 * table["x"])
    return table.assign(y=rng.binomial(table["size"], rng.beta(7 * chance, 7 * (1 - chance))))


def repeated_with_a_floor(n, rng):
    return repeated(n, rng).assign(y=lambda t: t["y"].clip(0))


def two_instruments(n, rng):
    table = rows(n, rng)
    y, limit = 0.5 * table["x"] + rng.normal(size=n), np.where(rng.random(n) < 0.1, 1.0, -2.0)
    return table.assign(y=np.where(y < limit, [f"<{at}" for at in limit], y.astype(str)))


def two_groups(table, equal=False):
    groups = (table["y"][(table["x"] == x) & ~np.isnan(table["y"])] for x in (0, 1))
    summaries = [each for y in groups for each in (y.mean(), y.std(ddof=1), len(y))]
    return stats.ttest_ind_from_stats(*summaries, equal_var=equal).pvalue


def on_means(table):
    sizes = np.bincount(table["subject"])
    means = {name: np.bincount(table["subject"], table[name]) / sizes for name in "xy"}
    return two_groups(means, equal=True)


def on_slopes(table):
    slopes = np.bincount(table["subject"], (table["day"] - table["day"].mean()) * table["y"])
    t = slopes.mean() / slopes.std(ddof=1) * np.sqrt(len(slopes))
    return 2 * special.stdtr(len(slopes) - 1, -abs(t))


def robustly(model):
    return model.fit(cov_type="HC3", use_t=True).pvalues[1]


def design(table):
    return sm.add_constant(table["x"])


def by_least_squares(table):
    return robustly(sm.OLS(table["y"], design(table)))


def on_rates(table):
    """The t test of two ratios of sums, by the delta method."""
    logs, variances = [], []
    for group in (table["x"] == 0, table["x"] == 1):
        y, size = table["y"][group], table.get("years", table.get("size"))[group]
        logs.append(rate := y.sum() / size.sum())
        variances.append(np.var(y - rate * size, ddof=1) * len(y) / size.sum() ** 2)
    return 2 * stats.t.sf(abs(logs[1] - logs[0]) / np.sqrt(sum(variances)), table.rows - 2)


def by_tobit(table):
    return ss.fit(pd.DataFrame(table), formula="y ~ x").table()["p"][1]


CASES = {
    "a small group with more spread": (small_wild_group, "y ~ x", None, 0.8, two_groups),
    "the same, as Tobit": (small_wild_group, "y ~ x", "tobit", 0.8, two_groups),
    "a small group with less spread": (small_steady_group, "y ~ x", None, 0.8, two_groups),
    "spread that grows with x": (fanning_out, "y ~ x", None, 0.25, by_least_squares),
    "incomplete rows": (with_gaps, "y ~ x", None, 0.5, two_groups),
    "repeated subjects": (repeated, "y ~ x", None, 0.6, on_means),
    "a random intercept": (repeated, "y ~ x + (1 | subject)", None, 0.6, on_means),
    "random slopes": (own_slopes, "y ~ day + (day | subject)", None, 0.35, on_slopes),
    "slopes that the formula omits": (own_slopes, "y ~ day + (1 | subject)", None, 0.35, on_slopes),
    "slopes with no mixed model": (own_slopes, "y ~ day", None, 0.35, on_slopes),
    "yes or no in clusters": (clustered_yes_no, "y ~ x", None, np.log(1.909), on_means),
    "the same, as probit": (clustered_yes_no, "y ~ x", "probit", 0.3987, on_means),
    "yes or no within clusters": (yes_no_with_own_slopes, "y ~ day", None, np.log(1.5), on_slopes),
    "many zeros": (counts_with_many_zeros, "y ~ x", "negative_binomial", np.log(1.35), two_groups),
    "many zeros, as Poisson": (
        counts_with_many_zeros,
        "y ~ x",
        "poisson",
        np.log(1.35),
        two_groups,
    ),
    "steady counts": (steady_counts, "y ~ x", "poisson", np.log(1.12), two_groups),
    "an offset": (counts_over_time, "y ~ x + offset(log(years))", "poisson", np.log(1.4), on_rates),
    "repeated counts": (repeated_counts, "y ~ x", None, np.log(1.4), on_means),
    "successes out of trials": (batches, "cbind(y, size - y) ~ x", None, 0.5, on_rates),
    "a floor, in clusters": (repeated_with_a_floor, "y ~ x", None, 0.6, by_tobit),
    "limits by row": (two_instruments, "y ~ x", None, 0.5, by_tobit),
}


@pytest.mark.parametrize("case", CASES)
def test_the_real_process_has_80_percent_power_at_the_planned_n(case):
    process, formula, model, effect, p_value = CASES[case]
    rng = np.random.default_rng(0)
    units = 4000 if "subject" in process(4, rng) else 20_000
    fit = ss.fit(pd.DataFrame(process(units, rng)), formula=formula, model=model)
    plan = ss.plan(fit.study(fit.terms[0], effect), precision=0.03, executor=InProcess())
    runs = RUNS // 2 if p_value is by_tobit else RUNS
    power = np.mean([p_value(process(plan.n, rng)) < 0.05 for _ in range(runs)])
    se = np.sqrt(0.16 / runs + (POWER_PER_LOG_N * 0.03) ** 2)
    assert abs(power - 0.8) < 3 * se
