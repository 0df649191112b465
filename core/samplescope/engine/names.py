"""Keep a study's own names apart from those that rows, tables, calls and links already use."""

from collections.abc import Collection, Iterable

from samplescope.errors import SettingError

ROW_KEYS = ("n", "trial", "estimator", "status")

_COLUMNS = {
    *("mean", "se", "q10", "median", "q90", "failed", "curve"),
    *("low", "high", "reached", "settled", "sentence", "against"),
    *("constant", "exponent", "straight", "shade"),
}
_KEYWORDS = {
    *("study", "trials", "seed", "executor", "path", "progress", "precision", "max_n"),
    *("max_trials", "exact", "metric", "at_most", "at_least", "success_rate", "target"),
    *("axis", "direction", "trial_of", "controls", "hide", "rng", "data", "family", "title"),
    *("page", "theme", "present", "lesson", "vote", "reset", "picture"),
}
PREFIX = "setting_"


def check_names(
    study: str, settings: Iterable[str], metrics: Iterable[str], attributes: Collection[str]
) -> None:
    """Refuse a setting or a metric whose name means something else already."""
    for name in settings:
        if name in (*ROW_KEYS, *_KEYWORDS, *attributes) or name.strip("_") != name:
            raise SettingError(
                f"{study} has a setting {name!r}, but SampleScope uses that name itself. "
                f"Call it something else, such as my_{name.strip('_')}."
            )
    for name in metrics:
        if not isinstance(name, str) or name in ROW_KEYS or not name:
            raise SettingError(
                f"{study} has a metric {name!r}. Its name must be text other than "
                f"{', '.join(ROW_KEYS)}, which every row holds already."
            )


def column_of(setting: str, metrics: Collection[str]) -> str:
    """Return a varied setting's column: `setting_mean` for `mean`, which summaries have too."""
    return PREFIX + setting if setting in _COLUMNS or setting in metrics else setting
