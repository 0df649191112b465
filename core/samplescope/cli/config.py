"""A TOML file that stands in for a command's options."""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from samplescope.cli.output import OUTPUTS
from samplescope.decoding import decode
from samplescope.engine.study import Study
from samplescope.errors import FileError, SettingError
from samplescope.settings.numbers import Numbers
from samplescope.settings.text import as_text
from samplescope.settings.validation import unknown_setting

SUFFIX = ".toml"


def use_config(context: click.Context, path: Path) -> None:
    """Make a file's values the command's defaults, so that options override them."""
    options = {
        flag.removeprefix("--").replace("-", "_"): option
        for option in context.command.get_params(context)
        if isinstance(option, click.Option) and option.name != "help"
        for flag in option.opts
    }
    defaults: dict[str, Any] = {}
    for key, value in _flattened(_read(path)):
        if "." in key:
            defaults.setdefault("parts", []).append(f"{key}={as_text(value)}")
        elif (option := options.get(key.replace("-", "_"))) is None:
            raise SettingError(f"{path}: {unknown_setting(key, options)}")
        else:
            items = [_beside(path, key, v) for v in (value if isinstance(value, list) else [value])]
            defaults[str(option.name)] = items if option.multiple else ",".join(items)
    if not defaults:
        raise FileError(f"{path} sets nothing. Add lines such as k = [5, 10].")
    context.default_map = defaults


def plugins_in(path: Path) -> list[str]:
    """Return the plug-ins that a file names."""
    named = _read(path).get("plugin", [])
    return [
        _beside(path, "plugin", each) for each in (named if isinstance(named, list) else [named])
    ]


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads("\n".join(decode(path.read_bytes())[0].splitlines()))
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the name.") from None
    except tomllib.TOMLDecodeError as error:
        raise FileError(
            f"{path} is not valid TOML: {error}. Lines look like k = [5, 10] and "
            'covariance = "full".'
        ) from None


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, list) and any(isinstance(s, Numbers) for s in _settings_named(key)):
            between = ";" if any(isinstance(item, list) for item in value) else ","
            yield f"{prefix}{key}", between.join(map(as_text, value))
        elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
            raise SettingError(f"{prefix}{key} must be one value, or a plain list of values.")
        else:
            yield f"{prefix}{key}", value


def _beside(path: Path, key: str, value: Any) -> str:
    """Write a value as text. A file's name is taken from the folder of the TOML file."""
    text = as_text(value)
    names_a_file = key.replace("-", "_") in (*OUTPUTS, "plugin")
    names_a_file |= "." in text and any(getattr(s, "read_file", None) for s in _settings_named(key))
    return str(path.parent / text) if names_a_file else text


def _settings_named(key: str) -> list[object]:
    return [study.declared().get(key.replace("-", "_")) for study in Study.available().values()]
