"""The pieces that pages are made of. `web/` has their scripts and style sheets."""

from importlib.resources import files

# Panel takes a single module, so the scripts share one scope.
_SCRIPTS = ("formulas", "labels", "axes", "chart", "parts", "prediction", "page", "tree")


def web_file(name: str, package: str = __name__) -> str:
    """Return the text of a file in a package's `web/`."""
    return files(package).joinpath("web", name).read_text(encoding="utf-8")


def tree_script() -> str:
    """Return the JavaScript that draws a tree of parts."""
    return "\n".join(web_file(f"{name}.js") for name in _SCRIPTS)
