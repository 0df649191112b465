"""Commands that have an option for each setting of each study, a plug-in's included."""

import itertools
import re
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from samplescope.cli import config, options, output
from samplescope.engine.study import Study
from samplescope.errors import SettingError
from samplescope.plugins import load_plugin
from samplescope.settings.choices import Choices
from samplescope.settings.numbers import Numbers
from samplescope.settings.registry import is_built_in
from samplescope.settings.text import parse
from samplescope.settings.validation import Parameter, short_repr


@dataclass(frozen=True)
class _Offer:
    """What one run of a command can choose from."""

    own: list[type[Study]]
    """The plug-ins' studies, apart from those that only vary a built-in one."""

    settings: dict[str, click.Option]


class StudyCommand(click.Command):
    """Loads the plug-ins before it reads the other options, since they add to those."""

    def __init__(self, *args: Any, only: type[Study] | None = None, **keywords: Any) -> None:
        """`only` is the family that the command is for, if it is not for all."""
        super().__init__(*args, **keywords)
        self._only = only

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        files = [Path(arg) for arg in args if arg.lower().endswith(config.SUFFIX)]
        paths = _typed("--plugin", args) or [p for f in files for p in config.plugins_in(f)]
        loaded = []
        for path in map(Path, paths):
            output.reads(path, "a plug-in")
            loaded += load_plugin(path)
        families = tuple(filter(is_built_in, Study.available().values()))
        ctx.meta[__name__] = self._offer([s for s in loaded if not issubclass(s, families)])
        return super().parse_args(ctx, self._with_numbers_set(args))

    def _with_numbers_set(self, args: list[str]) -> list[str]:
        """Read `--intercept -1` as a study's setting, though alone it is a table's flag."""
        flags = {each.opts[0] for each in self.params if getattr(each, "secondary_opts", None)}
        words = list(args)
        for i, arg in reversed(list(enumerate(args))):
            flag, joined, value = arg.partition("=")
            value = value if joined else "".join(args[i + 1 : i + 2])
            if flag in flags and re.fullmatch(r"[-+]?\.?\d[-+\d.,e]*", value):
                words[i : i + 2 - len(joined)] = ["--set", f"{flag[2:]}={value}"]
        return words

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        offer: _Offer = ctx.meta.get(__name__) or self._offer([])
        return [*super().get_params(ctx), *offer.settings.values()]

    def _offer(self, own: list[type[Study]]) -> _Offer:
        declared: dict[str, Parameter] = {}
        for study in Study.available().values():
            declared = declared | study.with_shorthands() | declared
        own = own or ([self._only] if self._only else [])
        shown = {
            name: setting for study in own for name, setting in study.with_shorthands().items()
        }
        taken = {name for each in self.params for name in (each.name, *each.opts)} | {"--help"}
        settings = {
            name: options.setting_option(name, setting, hidden=bool(own) and name not in shown)
            for name, setting in (declared | shown).items()
            if taken.isdisjoint([name, options.as_flag(name, None)])
        }
        return _Offer(own, settings)


def _typed(flag: str, args: list[str]) -> list[str]:
    """Return the values of an option, from arguments that are not parsed yet."""
    words = [word for arg in args for word in (arg.split("=", 1) if arg[:2] == "--" else [arg])]
    return [value for word, value in itertools.pairwise(words) if word == flag]


def study_and_grid(
    given: Mapping[str, Any], pilot: Study | None = None
) -> tuple[Study, dict[str, Any]]:
    """Return the study with the settings that have one value, and those that have several."""
    offer: _Offer = click.get_current_context().meta[__name__]
    # In a fixed order, so that a run resumes however its options are arranged.
    texts = {name: given[name] for name in offer.settings if given[name] is not None}
    if pilot and given["study"]:
        raise click.UsageError("A table makes a study of its own. Leave out --study.")
    parts = dict(sorted((p.partition("=")[::2] for p in given["parts"]), key=lambda p: p[0]))
    named = {*texts, *(key for key in parts if "." not in key)}
    named |= {"alpha"} if given.get("power") else set()  # power calls for a study with a test
    study = pilot or _chosen(given["study"], offer.own, named)()
    for name in texts.keys() - study.with_shorthands().keys():
        flag = options.as_flag(name, None)
        raise SettingError(f"{flag} does not apply to a {study.family} study. Leave it out.")
    texts |= parts
    for name in study.declared().keys() - {
        *offer.settings,
        *texts,
        "epsilon",
        "f1",
        "power",
        "intercept",
    }:
        if pilot is None:
            flag = options.as_flag(name, None)
            warnings.warn(
                f"{flag} is taken. To change {name}, use --set {name}=VALUE.", stacklevel=1
            )
    study.check_together(texts)
    vary = {}
    declared = study.declared()
    # An option must be chosen before its own settings can be, and a matrix before its sizes.
    for key in sorted(texts, key=lambda k: (k not in declared, not _is_array(declared.get(k)))):
        values = _values(study.owner(key).with_shorthands()[key.rpartition(".")[2]], texts[key])
        if len(values) == 1:
            study = study.replace(**{key: values[0]})
        else:
            vary[key] = values
    for name, reason in study.inactive().items():
        if name in texts and not vary:
            warnings.warn(
                f"{options.as_flag(name, None)} changes nothing here. {reason}", stacklevel=1
            )
    return study, vary


def _chosen(name: str | None, own: list[type[Study]], settings: set[str]) -> type[Study]:
    studies = Study.available()
    if name is not None:
        if name not in studies:
            raise SettingError(
                f"--study must be one of {', '.join(studies)}; got {short_repr(name)}. "
                "A study of your own needs its --plugin."
            )
        return studies[name]
    if len(own) > 1:
        names = ", ".join(study.family for study in own)
        raise SettingError(
            f"The plug-ins define several studies: {names}. Choose one with --study."
        )
    fitting = [study for study in studies.values() if settings <= study.with_shorthands().keys()]
    families = list(filter(is_built_in, studies.values()))
    # A setting says the more of what was meant, the fewer families have it.
    shared = Counter(name for study in families for name in study.declared() if name in settings)
    nearest = max(families, key=lambda s: sum(1 / shared[n] for n in shared if n in s.declared()))
    return [*own, *fitting, nearest][0]


def _is_array(setting: object) -> bool:
    return isinstance(setting, Numbers)


def _values(setting: Parameter, text: str) -> list[Any]:
    if isinstance(setting, Choices | Numbers):
        return [parse(setting, text)]
    return [_value(setting, item) for item in options.names_in(text) or []]


def _value(setting: Parameter, text: str) -> Any:
    if "." in text and (read := getattr(setting, "read_file", None)):
        output.reads(text, f"a {setting.name} to read")
        return read(text)
    return parse(setting, text)
