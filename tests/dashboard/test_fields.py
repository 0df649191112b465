import param
import pytest

from samplescope.families.functions.calls import setting_for
from samplescope_dashboard.ui.inputs.widgets import field_for, typed


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1,000", 1000),
        ("12 500", 12_500),
        ("0,5", 0.5),
        ("0,125", 0.125),
        ("−1.5", -1.5),
        ("x", "x"),
    ],
)
def test_a_number_is_read_as_people_type_it(text, number):
    assert typed(param.Number(), text) == number
    field = field_for(param.Integer(3, label="Seed"), 3)
    assert field.read(text) == number


@pytest.mark.parametrize("default", [0.05, 0.07, 0.013, 0.333, 17.0, -0.37])
def test_a_slider_can_return_to_its_default(default):
    field = field_for(setting_for("alpha", default), default)
    field.show(0.3)
    assert default in map(field.read, field.widget.stops)
