"""Commands that have an option for each setting of each study, a plug-in's included."""

import itertools
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
import param

import samplescope as ss
from samplescope.cli import config, options, output
from samplescope.cli.options import as_flag
from samplescope.engine.study import Study
from samplescope.errors import SettingError
from samplescope.plugins import load_plugin
from samplescope.settings.choices import Choices
from samplescope.settings.numbers import Numbers
from samplescope.settings.registry import is_built_in
from samplescope.settings.text import as_text, parse
from samplescope.settings.validation import Parameter, allowed, short_repr

IMPLIED = {"model": "regression", "network": "network"}
"""The study that an option chooses, if nothing else does."""
MORE_HELP = """\b
More help:
  --study NAME --help  The options of that study, such as --k or --effect.
  --help-all           Those of tables, of the search and of clusters."""


@dataclass
class _Offer:
    """What one run of a command can choose from, and the text that each setting was given."""

    own: list[type[Study]] = field(default_factory=list)
    """The plug-ins' studies, apart from those that only vary a built-in one."""
    options: list[click.Parameter] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)
    shown: type[Study] | None = None
    """The study whose options the help is about."""
    shows_all: bool = False


def offer() -> _Offer:
    """Return that of the command which is running."""
    found: _Offer = click.get_current_context().meta.setdefault(__name__, _Offer())
    return found


def setting_options(name: str, setting: Parameter) -> list[click.Option]:
    """Return a setting's option. One that is true or false needs no value, and has a --no- too."""

    def keep(_: click.Context, __: click.Parameter, text: str | bool | None) -> None:
        if str(text).startswith("--"):
            raise click.UsageError(f"{as_flag(name)} needs a value before {text}.")
        if text is not None and text is not False:
            offer().texts[name] = "false" if text is True else text

    values, flag = allowed(setting), as_flag(name)
    doc = f"{setting.doc or ''} [default: {as_text(setting.default)}]".strip()
    common: dict[str, Any] = {"callback": keep, "expose_value": False}
    if not isinstance(setting, param.Boolean):
        doc = doc.replace("[default: ", f"{values[0].upper()}{values[1:]}. [default: ")
        return [click.Option([flag, name], metavar="VALUE", help=doc, **common)]
    return [
        click.Option(
            [flag, name], is_flag=False, flag_value="true", metavar="", help=doc, **common
        ),
        click.Option([as_flag(f"no_{name}")], is_flag=True, hidden=not setting.default, **common),
    ]


class SkeletonCommand(click.Command):
    """Has an option for each of `SkeletonSettings`."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        from samplescope.families.networks.skeleton import SkeletonSettings

        settings = SkeletonSettings.declared().items()
        return [*(o for each in settings for o in setting_options(*each)), *super().get_params(ctx)]


class StudyCommand(click.Command):
    """Loads the plug-ins before it reads the other options, since they add to those."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[__name__] = found = _Offer(shows_all="--help-all" in args)
        args = ["--help" if arg == "--help-all" else arg for arg in args]
        if args != ["--help"]:
            found.own = _plugged_in(args)
            found.options = self._options(ctx, found.own)
            named = _typed("--study", args)
            if "--help" in args and (named or found.own):
                found.shown = _chosen(named[-1] if named else None, found.own, "")
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        found: _Offer = ctx.meta.get(__name__) or _Offer()
        return found.options or super().get_params(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        found: _Offer = ctx.meta[__name__]
        title, shown = "Options", self.params
        if found.shown:
            title, settings = f"Options of {found.shown.family}", found.shown.with_shorthands()
            shown = [option for each in settings.items() for option in setting_options(*each)]
        elif not found.shows_all:
            shown = [each for each in shown if not isinstance(each, options.Rare)]
        records = (o.get_help_record(ctx) for o in shown if isinstance(o, click.Option))
        with formatter.section(title):
            formatter.write_dl(list(filter(None, records)), col_max=22)
        if not (found.shown or found.shows_all):
            formatter.write_paragraph()
            formatter.write_text(MORE_HELP)

    def _options(self, ctx: click.Context, own: list[type[Study]]) -> list[click.Parameter]:
        """Return the command's own options, and then those of the settings whose names are free."""
        settings: dict[str, Parameter] = {}
        for study in [*ss.Study.available().values(), *own]:
            settings |= study.with_shorthands()
        # A study of one's own has no table, so its settings may be named as a table's options are.
        of_a_table = {name for name in TABLE_OPTIONS if any(name in s.declared() for s in own)}
        fixed = [each for each in super().get_params(ctx) if each.name not in of_a_table]
        taken = {name for each in fixed for name in (each.name, *each.opts)}
        added = (option for each in settings.items() for option in setting_options(*each))
        return [*fixed, *(each for each in added if taken.isdisjoint([each.name, *each.opts]))]


TABLE_OPTIONS = [each.name or "" for each in click.command()(options.of_a_pilot(lambda: 0)).params]


def _file(context: click.Context, _: click.Parameter, path: Path | None) -> Path | None:
    if path is None or path.suffix.lower() != config.SUFFIX:
        return path and output.reads(path, "the table to read")
    config.use_config(context, output.reads(path, "the file of options"))
    return None


of_a_study = options.together(
    click.argument(
        "file", required=False, type=click.Path(path_type=Path), is_eager=True, callback=_file
    ),
    click.option(
        "--study",
        metavar="NAME",
        help="A design such as two_means, two_proportions or survival; generative, regression, "
        "network or another study; or a plug-in's. --study list names them all. A table, a "
        "plug-in, --model and --network each imply one.",
    ),
    options.plugin,
)


def _plugged_in(args: list[str]) -> list[type[Study]]:
    families = tuple(filter(is_built_in, ss.Study.available().values()))
    files = [Path(arg) for arg in args if arg.lower().endswith(config.SUFFIX)]
    paths = _typed("--plugin", args) or [path for f in files for path in config.plugins_in(f)]
    loaded = (study for path in paths for study in load_plugin(output.reads(path, "a plug-in")))
    return [study for study in loaded if not issubclass(study, families)]


def _typed(flag: str, args: list[str]) -> list[str]:
    """Return the values of an option, from arguments that are not parsed yet."""
    words = [word for arg in args for word in (arg.split("=", 1) if arg[:2] == "--" else [arg])]
    return [value for word, value in itertools.pairwise(words) if word == flag]


def study_and_grid(
    given: Mapping[str, Any], pilot: Study | None, usual: str
) -> tuple[Study, dict[str, Any]]:
    """Return the study with the settings that have one value, and those that have several."""
    found = offer()
    implied = next((IMPLIED[name] for name in IMPLIED if name in found.texts), usual)
    study = pilot or _chosen(given["study"], found.own, implied)()
    for name in found.texts.keys() - study.with_shorthands().keys():
        raise _stray(name, study)
    # In a fixed order, so that a run resumes however its options are arranged.
    texts = {name: found.texts[name] for name in study.with_shorthands() if name in found.texts}
    texts |= sorted((part.partition("=")[::2] for part in given["parts"]), key=lambda p: p[0])
    declared, vary = study.declared(), {}
    offered = {each.name for each in found.options if not each.expose_value}
    for name in declared.keys() - {*offered, *texts, "epsilon", "f1", "power"} if found.own else ():
        warnings.warn(
            f"{as_flag(name)} is taken. To change {name}, use --set {name}=VALUE.", stacklevel=1
        )
    study.check_together(texts)
    # An option must be chosen before its own settings can be, and a matrix before its sizes.
    for key in sorted(
        texts, key=lambda k: (k not in declared, not isinstance(declared.get(k), Numbers))
    ):
        values = _values(study.owner(key).with_shorthands()[key.rpartition(".")[2]], texts[key])
        if len(values) == 1:
            study = study.replace(**{key: values[0]})
        else:
            vary[key] = values
    study.adapt_defaults(texts)
    for name, reason in study.inactive().items():
        if name in texts and not vary:
            warnings.warn(f"{as_flag(name)} changes nothing here. {reason}", stacklevel=1)
    return study, vary


def _chosen(name: str | None, own: list[type[Study]], implied: str) -> type[Study]:
    studies = Study.available()
    if name is None and len(own) > 1:
        names = ", ".join(study.family for study in own)
        raise SettingError(
            f"The plug-ins define several studies: {names}. Choose one with --study."
        )
    if name is None:
        return own[0] if own else studies[implied]
    if name == "list" and name not in studies:
        formatter = click.HelpFormatter()
        formatter.write_dl([(key, each.explanation()) for key, each in studies.items()])
        click.echo(formatter.getvalue(), nl=False)
        raise click.exceptions.Exit
    if name not in studies:
        raise SettingError(
            f"--study must be one of {', '.join(studies)}; got {short_repr(name)}. "
            "A study of your own needs its --plugin."
        )
    return studies[name]


def _stray(name: str, study: Study) -> SettingError:
    """Build the error for an option of another study."""
    if study.needs_data:
        hint = "If it is about one term, name that with --term. Otherwise leave it out"
        return SettingError(f"{as_flag(name)} does not apply to this table's study. {hint}.")
    others = [key for key, each in Study.available().items() if name in each.with_shorthands()]
    return SettingError(
        f"{as_flag(name)} does not apply to the {study.family} study. Leave it out, or use "
        f"{' or '.join(as_flag('study', other) for other in others)}."
    )


def _values(setting: Parameter, text: str) -> list[Any]:
    if isinstance(setting, Choices | Numbers):
        return [parse(setting, text)]
    return [_value(setting, item) for item in options.names_in(text) or []]


def _value(setting: Parameter, text: str) -> Any:
    if "." in text and (read := getattr(setting, "read_file", None)):
        output.reads(text, f"a {setting.name} to read")
        return read(text)
    return parse(setting, text)
