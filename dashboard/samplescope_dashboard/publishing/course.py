"""Write the lessons as a static site."""

import functools
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

import click

import samplescope
import samplescope_dashboard
from samplescope.errors import FileError, SampleScopeError
from samplescope.plugins import load_plugin
from samplescope.settings.validation import short_repr
from samplescope_dashboard.lessons.lesson import Lesson, lesson_files, read_lesson
from samplescope_dashboard.lessons.page import around, listing, page_of
from samplescope_dashboard.lessons.story import on_your_own
from samplescope_dashboard.publishing.dials import Wishes
from samplescope_dashboard.publishing.files import BOKEH, MATHJAX, OWN, shared_script, write
from samplescope_dashboard.publishing.recording import MAX_BYTES, Recording
from samplescope_dashboard.ui.documents import render
from samplescope_dashboard.ui.latest import describe
from samplescope_dashboard.your_data.examples import EXAMPLES

_MARK = '<meta name="generator" content="SampleScope">'


def publish(
    folder: Path, keys: Sequence[str], lessons: Path | None, plugins: Sequence[Path]
) -> None:
    """Publish the named lessons, or all, and bring those that are in the folder up to date."""
    for plugin in plugins:
        load_plugin(plugin)
    files = lesson_files(lessons)
    for key in (key for key in keys if key not in files):
        raise SampleScopeError(
            f"There is no lesson {short_repr(key)}. Choose from: {', '.join(files)}."
        )
    site = Site(folder, _fingerprint(*_own_code(), *plugins))
    wanted = [key for key in files if not keys or key in keys or site.holds(key)]
    site.check(wanted)
    published, failed = {}, []
    for turn, key in enumerate(wanted, start=1):
        try:
            lesson = read_lesson(files[key])
            click.echo(f"{key}: {site.add(key, lesson, f'{turn} of {len(wanted)}, {key}')}")
        except Exception as error:  # a plug-in's fault, say, must not cost the other lessons
            click.echo(f"{key}: left out. {describe(error)}", err=True)
            failed.append(key)
        else:
            published[key] = lesson
    if published:
        site.finish(published)
        click.echo(f"The course is at {folder / 'index.html'}")
    if unlisted := site.others(published):
        click.echo(f"Still in {site.pages}, but not listed: {', '.join(unlisted)}.")
    if failed:
        raise SampleScopeError(f"Mend these lessons, and publish again: {', '.join(failed)}.")


class Site:
    """A folder: `index.html`, shared `scripts/`, and in `lessons/` a page and a script for each."""

    def __init__(self, folder: Path, code: str) -> None:
        self._folder, self._code, self.pages = folder, code, folder / "lessons"

    def holds(self, key: str) -> bool:
        """Whether a lesson has been published here."""
        return self._states(key).is_file()

    def others(self, published: Mapping[str, Lesson]) -> list[str]:
        """Return the lessons that are here, apart from some."""
        keys = (path.name.removesuffix(".states.js") for path in self.pages.glob("*.states.js"))
        return sorted(key for key in keys if key not in published)

    def check(self, keys: Sequence[str]) -> None:
        """Make the folders. Refuse to replace a page that was not published by this command."""
        try:
            for path in [self._folder / "index.html", *map(self._page, keys)]:
                if path.exists() and _MARK.encode() not in path.read_bytes():
                    raise FileError(
                        f"{path} is not SampleScope's. Move it, or choose another folder."
                    )
            for name in ("lessons", "scripts"):
                (self._folder / name).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(
                f"Cannot write {self._folder}: {error.strerror}. Choose another folder."
            ) from None

    def add(self, key: str, lesson: Lesson, name: str) -> str:
        """Compute a lesson's states unless they are here, and say what was done."""
        if page_of(lesson) == "data" and lesson.preset.get("table") not in EXAMPLES:
            raise FileError(f"Its preset needs an example: table={' or '.join(EXAMPLES)}.")
        path = self._states(key)
        stamp = f"// {hashlib.sha256(repr((self._code, lesson)).encode()).hexdigest()}\n"
        if self.holds(key) and path.read_bytes().startswith(stamp.rstrip().encode()):
            return "unchanged."
        recording = Recording(
            lambda screen, link: around(screen, link, lesson, on_your_own(lesson, key)),
            Wishes(lesson.task, lesson.stops),
        )
        write(path, stamp + (script := recording.script(name, progress=True)))
        said = [f"{len(script) / 1000:,.0f} kB."]
        for control, dial in recording.dials.items():
            offered = dial.values if dial.kind == "slider" else dial.options
            said.append(f"  {control}={','.join(offered)}")
        if len(script) > MAX_BYTES:
            said.append("To make it smaller, list fewer values under: ## Stops")
        if recording.problems:
            said.append(f"Some of its settings have no answer: {recording.problems[0]}")
        return "\n".join(said)

    def finish(self, lessons: Mapping[str, Lesson]) -> None:
        """Write the list, the shared scripts, and each lesson's page with its way onward."""
        for name in (BOKEH, MATHJAX, OWN):
            write(self._folder / "scripts" / name, shared_script(name))
        scripts = [f"../scripts/{name}?{self._code[:8]}" for name in (BOKEH, OWN)]
        addresses = {key: quote(self._page(key).name) for key in lessons}
        following = [*addresses.values(), ""][1:]
        for (key, lesson), onward in zip(lessons.items(), following, strict=True):
            states = f"{quote(self._states(key).name)}?{_fingerprint(self._states(key))[:8]}"
            page = {"scripts": [*scripts, states], "home": "../index.html", "onward": onward}
            write(self._page(key), render("published.html", heading=lesson.title, **page))
        shown = listing({f"lessons/{addresses[key]}": each for key, each in lessons.items()})
        scripts = [each.removeprefix("../") for each in scripts] if "<math" in shown else []
        write(self._folder / "index.html", render("published.html", listing=shown, scripts=scripts))
        (self._folder / ".nojekyll").touch()  # GitHub Pages would leave out a name such as _intro

    def _page(self, key: str) -> Path:
        return self.pages / f"{key}.html"

    def _states(self, key: str) -> Path:
        return self.pages / f"{key}.states.js"


@functools.cache
def _own_code() -> list[Path]:
    homes = [Path(*package.__path__) for package in (samplescope, samplescope_dashboard)]
    return sorted(
        p for home in homes for p in home.rglob("*") if p.suffix in (".py", ".js", ".html")
    )


def _fingerprint(*paths: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
