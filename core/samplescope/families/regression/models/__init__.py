"""The regression models. To add one, write a subclass of `Model` and list it here."""

import re

from samplescope.errors import SettingError
from samplescope.families.regression.models.base import Model
from samplescope.families.regression.models.binary import Logistic, Probit
from samplescope.families.regression.models.counts import NegativeBinomial, Poisson
from samplescope.families.regression.models.mixed import Mixed
from samplescope.families.regression.models.normal import Linear, Tobit
from samplescope.settings.validation import short_repr
from samplescope.settings.vocabulary import option

MODELS: dict[str, type[Model]] = {
    model.key: model for model in (Linear, Tobit, Logistic, Probit, Poisson, NegativeBinomial)
}
"""Those that can be chosen by name. A formula with random effects makes a linear one mixed."""

EVERY_MODEL = MODELS | {Mixed.key: Mixed}
MENU = {f"{model.title.capitalize()}: {model.suits}": key for key, model in MODELS.items()}
_ALSO_CALLED = {"negbin": NegativeBinomial}  # as in MASS and statsmodels


def model_named(name: object) -> type[Model]:
    """Return a model by its key, in any case."""
    key = re.sub(r"[ -]", "_", str(name).lower())
    if (model := (EVERY_MODEL | _ALSO_CALLED).get(key)) is None:
        raise SettingError(
            f"There is no model {short_repr(name)}. Use {option('model')} with one of "
            f"{', '.join(MODELS)}."
        )
    return model
