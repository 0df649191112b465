"""A short menu of models that need no tuning, for a table of numbers, categories and gaps."""

from importlib.util import find_spec
from typing import Any

from samplescope.errors import SettingError
from samplescope.settings.validation import short_repr

MENU = {
    "linear": "Linear model",
    "neighbours": "Nearest neighbours",
    "forest": "Random forest",
    "boosting": "Gradient boosting",
}
MOST_DUMMIES = 20  # for one column. Its rarer levels share the last


def require_scikit_learn() -> None:
    """Say how to install it, if it is missing."""
    if find_spec("sklearn") is None:
        raise SettingError(
            "A learning curve needs scikit-learn. In SampleScope's folder, run: "
            'pip install ".[learning]"'
        )


def from_menu(name: str, classifies: bool) -> Any:
    """Return a pipeline that fills gaps, scales numbers and makes dummies before the model."""
    from sklearn import ensemble, linear_model, neighbors
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    if name not in MENU:
        raise SettingError(f"A model must be one of {', '.join(MENU)}; got {short_repr(name)}.")
    (regressor, classifier), settings = {
        "linear": ((linear_model.RidgeCV, linear_model.LogisticRegression), {}),
        "neighbours": ((neighbors.KNeighborsRegressor, neighbors.KNeighborsClassifier), {}),
        "forest": (
            (ensemble.RandomForestRegressor, ensemble.RandomForestClassifier),
            {"n_estimators": 50},
        ),
        "boosting": (
            (ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier),
            {"max_iter": 50, "min_samples_leaf": 5, "max_leaf_nodes": 8, "early_stopping": False},
        ),
    }[name]
    numbers = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler())
    dummies = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MOST_DUMMIES, sparse_output=False
    )
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")), remainder=dummies
    )
    return make_pipeline(columns, (classifier if classifies else regressor)(**settings))
