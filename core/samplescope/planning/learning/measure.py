"""Measure a learning curve."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from samplescope.engine.execution.executors import Where, dispatching, progress_bar
from samplescope.engine.seeding import checked_seed
from samplescope.engine.trials import Row
from samplescope.errors import SettingError
from samplescope.planning.learning.curve import FEWEST_SIZES, LearningCurve
from samplescope.planning.learning.examples import Examples
from samplescope.planning.learning.menu import from_menu, require_scikit_learn
from samplescope.planning.learning.validation import FOLDS, CrossValidation
from samplescope.settings.validation import short_repr, unknown_setting, whole_number
from samplescope.settings.vocabulary import option
from samplescope.settings.words import counted
from samplescope.tables import ReadOptions, read_table

SCORED_ROWS, MOST_SHUFFLES = 2000, 4
_OF_AMOUNTS = re.compile("r2|explained_variance|.*_(error|deviance)|d2_(abs|pin|twe).*")
_OF_ONE_CLASS = ("f1", "precision", "recall", "jaccard", "average_precision")

Scoring = str | Callable[[Any, Any, Any], float] | None


def learning_curve(
    model: Any,
    x: Any,
    y: Any,
    *,
    scoring: Scoring = None,
    groups: Any = "auto",
    covariates: Sequence[str] | None = None,
    categorical: Sequence[str] = (),
    sizes: Iterable[int] | None = None,
    shuffles: int | None = None,
    seed: int = 0,
    executor: Where = None,
    progress: bool | None = None,
    **reading: Any,
) -> LearningCurve:
    """Measure how a model's score grows with your labelled rows, and forecast it for more.

    Parameters
    ----------
    model
        A scikit-learn estimator or pipeline, which is cloned and fitted afresh in every trial. Or
        one of "linear", "neighbours", "forest" and "boosting", which fill gaps and make dummies
        themselves. To compare several on the same rows, give a list, or a dict by name.
    x, y
        The inputs and the labels, as scikit-learn takes them. Or a table (a path or a DataFrame)
        and the name of its column of labels.
    scoring
        Any of scikit-learn's, by name or as a function of a model, x and y. By default it is
        "accuracy" for classes, and "r2" for amounts.
    groups
        Each row's subject, or the name of such a column. A subject's rows are fitted together or
        scored together. By default a column of IDs that repeat is used; None takes none.
    covariates, categorical
        For a table: the columns to predict from, by default all but IDs, and those whose numbers
        are labels.
    sizes
        The numbers of rows to fit. By default six, up to four fifths of those in hand.
    shuffles
        How often to repeat the five folds. By default up to 4, and fewer for a larger table.
    seed, executor, progress
        As for `plan`.
    **reading
        How a table is written, as for `fit`: decimal, sheet, charset, na_values and so on.

    Returns
    -------
    LearningCurve
        It has `forecast(n)`, `rows_for(score)`, `test_size(half_width)`, `test_size_to_compare()`,
        `summary()` and `plot()`.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> x, y = load_digits(return_X_y=True)
    >>> curve = ss.learning_curve(KNeighborsClassifier(), x[::4], y[::4])
    >>> forecast = curve.forecast(1500)
    >>> 0.95 < forecast.low < forecast.score < forecast.high <= 1
    True
    """
    require_scikit_learn()
    for name in reading.keys() - vars(ReadOptions()).keys():
        raise unknown_setting(name, [*(learning_curve.__kwdefaults__ or ()), *vars(ReadOptions())])
    groups = None if isinstance(groups, str) and groups == "none" else groups
    if isinstance(y, str):
        if not (groups is None or isinstance(groups, str)):
            raise SettingError("With a table, give groups as the name of one of its columns.")
        table = read_table(x, ReadOptions(**reading))
        examples = Examples.of_table(table, y, covariates, groups, categorical)
    elif covariates or categorical or reading or (isinstance(groups, str) and groups != "auto"):
        raise SettingError("Columns can be named only if y is the name of a column of x too.")
    else:
        examples = Examples.of_arrays(x, y, groups)
    validation = validation_of(model, examples, scoring, sizes, seed)
    trials = trials_of(validation, shuffles)
    rows: list[Row] = []
    with dispatching(executor) as dispatcher, progress_bar(progress, len(trials)) as bar:
        for some in dispatcher.map([partial(validation.trial, trial) for trial in trials]):
            rows += some
            bar.update()
    return LearningCurve(validation, pd.DataFrame(rows))


def trials_of(validation: CrossValidation, shuffles: int | None = None) -> range:
    """Return the trials to run. A small table's folds are noisy, so it is shuffled more often."""
    usual = min(max(round(SCORED_ROWS / len(validation.examples.y)), 1), MOST_SHUFFLES)
    count = whole_number("shuffles", usual if shuffles is None else shuffles, 1, 1000)
    return range(count * validation.folds)


def validation_of(
    model: Any, examples: Examples, scoring: Scoring, sizes: Iterable[int] | None, seed: int
) -> CrossValidation:
    """Check what is asked for, and lay out the trials."""
    from sklearn.base import is_classifier
    from sklearn.metrics import get_scorer, get_scorer_names

    models = _named(model)
    if own := [each for each in models.values() if not isinstance(each, str)]:
        classifies = is_classifier(own[0])
    elif isinstance(scoring, str):
        classifies = not _OF_AMOUNTS.fullmatch(scoring)
    else:
        classifies = examples.look_like_classes
    scoring = scoring or ("accuracy" if classifies else "r2")
    if not callable(scoring) and scoring not in get_scorer_names():
        raise SettingError(
            f"{option('scoring')} must be one of scikit-learn's, such as accuracy, roc_auc, "
            f"f1_macro, r2 or neg_mean_absolute_error; got {short_repr(scoring)}."
        )
    examples = examples.as_yes_or_no() if scoring in _OF_ONE_CLASS else examples
    if len(own) < len(models) and np.ndim(examples.x) == 2:
        examples = replace(examples, x=pd.DataFrame(examples.x).infer_objects())
    models = {n: from_menu(m, classifies) if isinstance(m, str) else m for n, m in models.items()}
    name = scoring if isinstance(scoring, str) else ""
    found = CrossValidation(
        models, examples, get_scorer(scoring), name, classifies, FOLDS, checked_seed(seed)
    )
    # Most scores of classes mean nothing on a fold that lacks one of them.
    if name != "accuracy" and (rarest := found.rarest()) < FOLDS:
        if rarest < 3:
            kind = "row" if examples.groups is None else "group"
            raise SettingError(
                f"The rarest class has only {counted(rarest, kind)}, too few for that score. Merge "
                f"it with another, leave it out, or use {option('scoring', 'accuracy')}."
            )
        found = replace(found, folds=rarest)
    if sizes is None:
        return found
    chosen = sorted({whole_number("Each size", size, 2, found.largest) for size in sizes})
    if len(chosen) < FEWEST_SIZES:
        raise SettingError(f"Give at least {FEWEST_SIZES} different sizes.")
    return replace(found, sizes=chosen)


def _named(model: Any) -> dict[str, Any]:
    """Return the models by name."""
    models: dict[str, Any] = {}
    if isinstance(model, Mapping):
        models = {str(name): _checked(each) for name, each in model.items()}
    else:
        for each in map(_checked, model if isinstance(model, list | tuple) else [model]):
            name = _name_of(each)
            models[f"{name}_{len(models) + 1}" if name in models else name] = each
    if not models:
        raise SettingError("Give at least one model.")
    return models


def _checked(model: Any) -> Any:
    if isinstance(model, str) or (hasattr(model, "get_params") and not isinstance(model, type)):
        return model
    raise SettingError(
        "A model must be a scikit-learn estimator, such as LogisticRegression(), or a name "
        f'such as "forest"; got {short_repr(model)}.'
    )


def _name_of(model: Any) -> str:
    """A pipeline is called after its last step."""
    if isinstance(model, str):
        return model
    return type(model[-1] if hasattr(model, "steps") else model).__name__
