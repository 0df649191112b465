"""What import-linter cannot see. The layers themselves are contracts in pyproject.toml."""

import subprocess
import sys

import pytest


def loaded_by(code, *libraries):
    code += f"; import sys; print(*{set(libraries)} & set(sys.modules), file=sys.stderr)"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stderr


def test_using_the_library_loads_no_user_interface():
    assert not loaded_by("from samplescope import *", "panel", "holoviews", "bokeh").strip()


@pytest.mark.parametrize("command", [[], ["plan"], ["sweep"], ["serve"], ["publish"]])
def test_the_import_and_the_help_leave_out_the_heavy_libraries(command):
    code = f"from samplescope.cli import main; main({[*command, '--help']}, standalone_mode=False)"
    assert not loaded_by(code, "pandas", "scipy", "numba", "matplotlib").strip()
