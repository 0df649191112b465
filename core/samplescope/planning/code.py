"""Write the Python that makes a study again."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import samplescope
from samplescope.engine.effect import Effect
from samplescope.engine.study import Study
from samplescope.plugins import plugin_of
from samplescope.settings.registry import is_built_in
from samplescope.settings.validation import CustomParameter

IMPORT = "import samplescope as ss\n"


def call(function: str, /, *written: str, **keywords: Any) -> str:
    """Write a call, with an argument to a line if it is long."""
    arguments = [*written, *(f"{name}={value!r}" for name, value in keywords.items())]
    line = f"{function}({', '.join(arguments)})"
    one_each = "".join(f"    {argument},\n" for argument in arguments)
    return line if len(line) <= 78 else f"{function}(\n{one_each})"


def imports(studies: Iterable[Study]) -> str:
    """Import the library, and load the plug-ins that the studies choose from."""
    own = {type(p) for s in studies for p in (s, *s.options()) if not is_built_in(type(p))}
    if paths := sorted({path.name for kind in own if (path := plugin_of(kind))}):
        loads = "".join(f"load_plugin(Path({path!r}))\n" for path in paths)
        return (
            f"from pathlib import Path\n\n{IMPORT}from samplescope.plugins import load_plugin\n\n"
            f"# Run this beside your copy of each plug-in.\n{loads}"
        )
    return f"{IMPORT}\n# First run your own code that defines the study.\n" if own else IMPORT


def construct(
    study: Study, changed: Mapping[str, Any] | None = None, kind: str = "", /, **code: str
) -> str:
    """Write the call that makes a study. `code` is what to write for some of its settings."""
    name, declared = type(study).__name__, study.with_shorthands()
    homes = {"ss": samplescope, "ss.designs": samplescope.designs}
    public = (f"{at}.{name}" for at, home in homes.items() if getattr(home, name, 0) is type(study))
    kind = kind or next(public, f"ss.Study.available()[{study.family!r}]")
    for key, value in (study._stated() if changed is None else changed).items():
        if key not in code and isinstance(setting := declared[key], CustomParameter):
            code[key] = setting.as_python(getattr(study, key))
        code.setdefault(key, repr(value))
    return call(kind, *(f"{key}={code[key]}" for key in declared if key in code))


def effect_as_given(effect: Effect, size: float) -> dict[str, float]:
    """Return the keyword that gives an effect exactly: as a ratio, if it was typed as one."""
    if (ratio := effect.as_ratio(size)) and math.log(ratio) == size:
        return {effect.ratio_keyword: ratio}
    return {effect.setting: size}
