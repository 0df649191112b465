import pytest

import samplescope as ss
from samplescope.plugins import load_plugin

LAW = "import samplescope as ss\nclass Half(ss.Covariates):\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = (", "Line 1: SyntaxError"),
        (f"{LAW}    def sample(self, n, k, rng): ...\nprint(y)", "Line 4: NameError"),
        (f"{LAW}    def draw(self): ...", "abstract method.*sample"),
        ("import sys; sys.exit(3)", "SystemExit"),
        ("x = 1", "no subclass of ss.Covariates"),
    ],
)
def test_a_plug_in_that_fails_is_named_and_leaves_nothing_behind(source, message, tmp_path):
    (path := tmp_path / "mine.py").write_text(source)
    with pytest.raises(ss.SampleScopeError, match=f"mine.py was not loaded.*{message}"):
        load_plugin(path)
    assert "half" not in ss.Covariates.available()
