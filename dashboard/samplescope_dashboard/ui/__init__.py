"""The pieces that pages are made of. `web/` has their scripts and style sheets."""

from importlib.resources import files


def web_file(name: str) -> str:
    """Return the text of a file in `web/`."""
    return files(__package__).joinpath("web", name).read_text(encoding="utf-8")
