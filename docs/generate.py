"""Rewrite the reference's tables and the README's screenshot. Run it with `make docs`."""

import inspect
import re
import shutil
import sys
from pathlib import Path

import click

import samplescope as ss
from samplescope.cli import main
from samplescope.families.designs.shared.design import SHARED, Design
from samplescope.settings.base import option_settings
from samplescope.settings.text import as_text
from samplescope.settings.validation import allowed, unset_word
from samplescope.views.grid import grid_view
from samplescope.views.view import View
from samplescope_dashboard.pages.figures import FiguresView
from samplescope_dashboard.pages.why import WhyView

DOCS = Path(__file__).parent
VIEWS = {
    "explore": View.of(ss.GenerativeStudy()),
    "classics": View.of(ss.DiscreteStudy()),
    "classics&study=uniformity": View.of(ss.UniformityStudy()),
    "networks": View.of(ss.NetworkStudy()),
    "power": View.of(ss.RegressionStudy()),
    "power&study=two_means": View.of(ss.designs.TwoMeans()),
    "why": WhyView,
    "figures": FiguresView,
    "grids": grid_view(ss.GenerativeStudy),
}


def table(title, header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return f"### {title}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def settings_table(title, declared):
    rows = [
        [f"`{name}`", as_text(p.default).replace("auto", unset_word(p)), allowed(p), p.doc or ""]
        for name, p in declared.items()
    ]
    return table(title, ["Name", "Default", "Values", "Meaning"], rows)


def functions():
    for name in ss.__all__:
        if inspect.isfunction(function := getattr(ss, name)):
            signature = inspect.signature(function)
            bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
            summary = inspect.getdoc(function).partition("\n")[0]
            yield f"`{name}{inspect.Signature(bare)}`\\\n{summary}"


def settings():
    parts = {}
    for study in ss.Study.available().values():
        parts |= option_settings(study())
        own = study.with_shorthands()
        if issubclass(study, Design):
            own = {name: p for name, p in own.items() if name not in (*SHARED, "estimators")}
            yield settings_table(f"designs.{study.__name__} (`{study.family}`)", own)
        else:
            yield settings_table(study.__name__, own)
    yield settings_table("Of every design", {name: Design.declared()[name] for name in SHARED})
    yield settings_table("Of laws and estimators", parts)


def views():
    for page, view in VIEWS.items():
        used = {n: p for n, p in view.declared().items() if n not in getattr(view, "unused", ())}
        yield settings_table(f"On `{page}`", used)


def commands():
    shared = set()
    for name, command in main.commands.items():
        context = click.Context(command, info_name=name, show_default=True)
        records = filter(
            None,
            (
                parameter.get_help_record(context)
                for parameter in command.params
                if isinstance(parameter, click.Option)
            ),
        )
        records = list(records)
        rows = [[f"`{flag}`".replace("|", "\\|"), text] for flag, text in records]
        if earlier := [row for row in rows if tuple(row) in shared]:
            flags = ", ".join(f"`{flag.strip('`').split()[0]}`" for flag, _ in earlier)
            rows = [*(row for row in rows if row not in earlier), [flags, "As above."]]
        shared.update(map(tuple, rows))
        usage = " ".join(command.collect_usage_pieces(context)[1:])
        title = f"`samplescope {f'{name} {usage}'.strip()}`\n\n{inspect.cleandoc(command.help)}"
        yield table(title, ["Option", "Meaning"], rows)


def reference():
    text = (DOCS / "reference.md").read_text("utf-8")
    for section in (functions, settings, views, commands):
        start, end = f"<!-- {section.__name__} -->", f"<!-- /{section.__name__} -->"
        before, after = re.split(f"{start}.*{end}", text, flags=re.DOTALL)
        text = "\n".join([before + start, "\n\n".join(section()), end + after])
    return text


def screenshot():
    sys.path.append(str(DOCS.parent / "tests"))
    from playwright.sync_api import sync_playwright

    from browser.driver import Dashboard, serving

    with serving("samplescope", "serve") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        app = Dashboard(browser, f"{server.address}/dashboard", 1400, 930).done()
        app.page.wait_for_timeout(500)
        app.page.screenshot(path=DOCS / "images" / "explorer.png")


if __name__ == "__main__":
    if sys.argv[1:] == ["--check"]:
        sys.exit(reference() != (DOCS / "reference.md").read_text("utf-8") and "Run: make docs")
    (DOCS / "reference.md").write_text(reference(), "utf-8")
    screenshot()
