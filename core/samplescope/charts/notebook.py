"""Make plots and Panel objects show themselves in a notebook.

Panel and HoloViews put their scripts in the output of one cell, which every other output then
needs. Here each output carries a few kilobytes that fetch the scripts if the page lacks them.
"""

import base64
import functools
import hashlib
import json
import re
import sys
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

import bokeh
import holoviews as hv
import panel as pn
import param
from panel.io.notebook import EXEC_MIME
from panel.io.resources import CDN_DIST
from pyviz_comms import PYVIZ_PROXY, JupyterCommManager  # type: ignore[import-untyped]

_SCRIPT = '<script type="application/javascript">'


@functools.cache
def show_in_notebooks() -> None:
    """Have every later output bring the scripts that it needs, if this is a notebook's kernel."""
    if "ipykernel" not in sys.modules:
        return
    from IPython.core.getipython import get_ipython
    from IPython.utils.capture import capture_output

    shell: Any = get_ipython()
    if not hasattr(shell, "kernel"):
        return
    with capture_output(stdout=False, stderr=False) as scripts:
        if not hv.extension._loaded:  # otherwise the user has chosen a backend
            hv.extension("bokeh", logo=False, inline=True)
    if pn.config.comms != "default":
        # VS Code and Colab have no server to fetch the scripts from.
        scripts.show()  # type: ignore[no-untyped-call]
        return
    # Widgets' style sheets would otherwise come from a CDN.
    pn.config.inline = True  # type: ignore[misc]
    # What a user derives from our objects cannot be told from any other of these kinds.
    for kind in (hv.core.Dimensioned, pn.viewable.Viewable, pn.viewable.Viewer, param.rx):
        shell.display_formatter.mimebundle_formatter.for_type(kind, _with_loader)


def _with_loader(shown: Any) -> Any:
    """Return an object's usual output, made to wait for the scripts and the kernel."""
    output = shown._repr_mimebundle_() or {}
    data, metadata = output if isinstance(output, tuple) else (output, {})
    markup, found, script = data.get("text/html", "").partition(_SCRIPT)
    if found:
        # HoloViews ignores `config.inline`, so its style sheets go where the scripts were found.
        script = script.removesuffix("</script>").replace(f'"url":"{CDN_DIST}', '"url":dist+"')
        # A rerun may clear the output while it waits.
        places = json.dumps(re.findall(r'id="([^"]+)" data-root-id', markup))
        is_there = f"{places}.every((id) => document.getElementById(id))"
        draw = f"(dist) => {{if ({is_there}) {{{script}}}}}"
        output_id = json.dumps(metadata.get(EXEC_MIME, {}).get("id"))
        data["text/html"] = f"{markup}{_SCRIPT}{_loader()}({output_id}).then({draw})</script>"
    return data, metadata


@functools.cache
def _loader() -> str:
    """Return a JavaScript function from an output's id to a promise of Panel's files' address."""
    options = {
        "version": bokeh.__version__,
        "scripts": [*_bokeh_scripts(), *_panel_scripts()],
        "panelCdn": CDN_DIST,
        "style": (files("panel") / "_templates/jupyter.css").read_text(encoding="utf-8"),
    }
    load = (files(__package__) / "notebook.js").read_text(encoding="utf-8")
    connect = f"() => {{{PYVIZ_PROXY}{JupyterCommManager.js_manager}}}"
    return f"({load}).bind(null, {json.dumps(options)}, {connect})"


def _bokeh_scripts() -> list[dict[str, str]]:
    folder = files("bokeh") / "server/static/js"
    return [
        _script(
            folder / f"{name}.min.js",
            f"panel-preview/static/js/{name}.min.js",
            f"https://cdn.bokeh.org/bokeh/release/{name}-{bokeh.__version__}.min.js",
        )
        for name in ("bokeh", "bokeh-gl", "bokeh-widgets", "bokeh-tables")
    ]


def _panel_scripts() -> list[dict[str, str]]:
    folder = files("panel") / "dist"
    shims = next((folder / "bundled/reactiveesm").iterdir()).name
    names = [f"bundled/reactiveesm/{shims}/dist/es-module-shims.min.js", "panel.min.js"]
    return [_script(folder / name, f"panel_dist/{name}", CDN_DIST + name) for name in names]


def _script(file: Traversable, local: str, cdn: str) -> dict[str, str]:
    """Say where a file is: on a Jupyter server that has Panel's extension, and on the internet."""
    digest = base64.b64encode(hashlib.sha256(file.read_bytes()).digest()).decode()
    return {"local": local, "cdn": cdn, "integrity": f"sha256-{digest}"}
