import ast
import subprocess
import sys

import pytest

from support import ROOT

CORE = ROOT / "core" / "samplescope"


def imported_by(path):
    names = set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names.add(node.module)
    return names


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("experiments", ("samplescope.families.generative", "samplescope.families.networks")),
        ("generative", ("samplescope.families.networks", "samplescope.charts")),
        ("networks", ("samplescope.families.generative", "samplescope.charts")),
        ("charts", ("bokeh", "holoviews", "matplotlib", "panel")),
    ],
)
def test_imports_point_one_way(package, forbidden):
    files = list((CORE / package).rglob("*.py"))
    assert files
    assert [(f.name, n) for f in files for n in imported_by(f) if n.startswith(forbidden)] == []


def test_only_plotting_code_imports_holoviews():
    users = [f.name for f in CORE.rglob("*.py") if "holoviews" in imported_by(f)]
    assert users == ["plots.py"]


def test_importing_the_library_loads_no_user_interface():
    code = "import sys, samplescope; print({'panel', 'holoviews', 'bokeh'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
