"""What import-linter cannot see. The layers themselves are contracts in pyproject.toml."""

import subprocess
import sys


def test_importing_the_library_loads_no_user_interface():
    code = "import sys, samplescope; print({'panel', 'holoviews', 'bokeh'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
