"""Fill in the templates that the `web/` folders hold. All text is escaped."""

from typing import Any

import jinja2

_FOLDERS = ("ui", "room", "publishing", "atlas")
TEMPLATES = jinja2.Environment(
    loader=jinja2.ChoiceLoader(
        [jinja2.PackageLoader("samplescope_dashboard", f"{name}/web") for name in _FOLDERS]
    ),
    autoescape=True,
    auto_reload=False,
)


def render(template: str, **values: Any) -> str:
    """Return a template's text, with these values."""
    return TEMPLATES.get_template(template).render(**values)
