import ast

import nbformat
import pytest
from nbclient import NotebookClient

from support import ROOT

pytestmark = pytest.mark.slow


def shows_a_value(source):
    return isinstance(ast.parse(source).body[-1], ast.Expr)


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda p: p.stem)
def test_a_notebook_is_stored_without_output_and_runs(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    for cell in notebook.cells:
        if cell.cell_type == "code" and shows_a_value(cell.source):
            assert any(output.output_type != "error" for output in cell.outputs), cell.source
        for output in cell.get("outputs", []):
            assert "Traceback" not in output.get("text", ""), cell.source
