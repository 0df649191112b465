"""The yardstick for the explorer: seven classic widgets and three script views, and no work."""

import panel as pn
import param
from panel.custom import JSComponent


class ScriptView(JSComponent):
    text = param.String()

    _esm = """
    export function render({ model, el }) {
      const show = () => (el.textContent = model.text)
      model.on("text", show)
      show()
    }
    """


def plain_page() -> pn.Column:
    k = pn.widgets.IntSlider(label="Inputs k", start=1, end=80, value=6)
    sliders = [pn.widgets.IntSlider(label=name, start=1, end=80) for name in "ndκε"]
    menus = [pn.widgets.Select(label=name, options=list("abcdef")) for name in ("Law", "Axis")]
    views = [ScriptView(text="k = 6") for _ in range(3)]
    k.param.watch(lambda event: views[0].param.update(text=f"k = {event.new}"), "value")
    return pn.Column(k, *sliders, *menus, *views)
