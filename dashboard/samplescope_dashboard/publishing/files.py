"""The scripts that all published pages share, and a page that holds them itself."""

from pathlib import Path

from bokeh.settings import settings

from samplescope.engine.storage.whole_file import whole_file
from samplescope.errors import FileError
from samplescope_dashboard.publishing.dials import Wishes
from samplescope_dashboard.publishing.recording import Recording
from samplescope_dashboard.publishing.states import Build
from samplescope_dashboard.ui import tree_script, web_file
from samplescope_dashboard.ui.documents import render

BOKEH, MATHJAX, OWN = "bokeh.min.js", "bokeh-mathjax.min.js", "samplescope.js"


def shared_script(name: str) -> str:
    """Return the text of one of the three."""
    if name == OWN:
        published = (web_file(f"{each}.js", __package__) for each in ("dial", "published"))
        return "\n".join([tree_script(), *published])
    return str(Path(settings.bokehjs_path(), "js", name).read_text("utf-8"))


def write(path: Path, text: str) -> None:
    """Write a file whole, or not at all."""
    with whole_file(path, replace=True) as draft:
        draft.write_text(text, "utf-8")


def save_page(path: Path, build: Build, wishes: Wishes, title: str) -> None:
    """Write a page and all its states as one file."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise FileError(f"An explorer is saved as HTML, so {path.name} must end in .html.")
    # The file is begun first, so that a place that cannot be written to costs no wait.
    with whole_file(path, replace=True) as draft:
        draft.touch()
        scripts = [*map(shared_script, (BOKEH, OWN)), Recording(build, wishes).script(path.name)]
        inline = [each.replace("</script", r"<\/script") for each in scripts]
        draft.write_text(render("published.html", heading=title, inline=inline), "utf-8")
