"""Settings as flat text, for links and the command line: `k=10`, `mle.max_kappa=5`."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

import param

from samplescope.errors import SettingError
from samplescope.settings.base import Settings
from samplescope.settings.validation import Parameter, unknown_setting

_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def to_text(settings: Settings) -> dict[str, str]:
    """Return the settings that a link must state."""
    text = {name: as_text(value) for name, value in settings._stated().items()}
    for prefix, option in settings.options_by_prefix().items():
        text |= {f"{prefix}.{name}": value for name, value in to_text(option).items()}
    return text


def as_text(value: Any) -> str:
    """Write one encoded value so that `parse` reads it back exactly."""
    if isinstance(value, list):
        return ",".join(map(as_text, value))
    if isinstance(value, dict):
        return ":".join(str(value[part]) for part in ("name", "as") if part in value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "auto" if value is None else str(value)


def parse(parameter: Parameter, text: str) -> Any:
    """Read text as the parameter's type. What does not parse is left for validation to name."""
    text = text.strip()
    if isinstance(parameter, param.ListSelector):
        return [item.strip() for item in text.split(",") if item.strip()]
    if isinstance(parameter, param.Boolean):
        return _TRUTH.get(text.lower(), text)
    if isinstance(parameter, param.Number):
        for kind in (int, float):
            with contextlib.suppress(ValueError):
                return kind(text)
    return text


def apply_text(targets: Sequence[Settings], text: Mapping[str, str]) -> list[str]:
    """Set each valid key on the target that declares it, and return a message for each other."""
    problems = []
    # An option's settings, and shorthands, mean nothing until the others are set.
    declared = {name for target in targets for name in target.declared()}
    for key in sorted(text, key=lambda key: key not in declared):
        owners = {name: owner for target in targets for name, owner in target.owners().items()}
        try:
            if key not in owners:
                raise unknown_setting(key, owners)
            name = key.rpartition(".")[2]
            setattr(owners[key], name, parse(owners[key].with_shorthands()[name], text[key]))
        except SettingError as error:
            problems.append(str(error))
    for target in targets:
        target.adapt_defaults(text)
    return problems
