"""Markdown with typeset formulas. HTML in it stays text, and it loads nothing from elsewhere."""

from html import escape, unescape
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin


def _formula(latex: str, options: dict[str, Any]) -> str:
    # Screen readers speak the MathML, and web/formulas.js draws it.
    try:
        display = "block" if options["display_mode"] else "inline"
        tree = convert_to_element(latex.replace("{aligned}", "{align*}"), display=display)
    except Exception:  # the converter has no common base for its errors
        return f"<code>{escape(latex)}</code>"
    # Its own way of writing the tree out would let HTML through, in \text{...}.
    for element in tree.iter():
        element.text = element.text and unescape(element.text)
    return tostring(tree, encoding="unicode")


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .disable("image")
    .use(deflist_plugin)
    .use(
        dollarmath_plugin,
        renderer=_formula,
        allow_digits=False,
        allow_space=False,
        double_inline=True,
    )
)


def prose_markup(text: str) -> str:
    """Return the HTML of some Markdown."""
    return str(_MARKDOWN.render(text))


def line_markup(text: str) -> str:
    """Return the HTML of one line of Markdown, for a title or a button."""
    return str(_MARKDOWN.renderInline(text))
