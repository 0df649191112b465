// Draws the tree of parts that Python describes, and keeps it up to date.
//
// Each kind of part has a function of its element and of the surface. It returns how to `update`
// the element, given the part's whole state and what has just changed in it.
const KINDS = { bar, box, chart, checklist, markup, page, prediction, slot, tabKey, upload }

class Tree {
  // `surfaceFor(id)` gives what a part needs from outside, such as how to `send` a message.
  constructor(root, surfaceFor) {
    Object.assign(this, { root, surfaceFor, parts: new Map(), elements: new Map() })
    closeMenusIn(this.element(root))
  }

  // A widget and the news of its slot may arrive in either order.
  element = (id) => {
    if (!this.elements.has(id)) this.elements.set(id, document.createElement("div"))
    return this.elements.get(id)
  }

  apply(changes) {
    const { parts, element } = this
    for (const [id, changed] of Object.entries(changes)) {
      if (changed.kind && !parts.has(id)) {
        const surface = { element, ...this.surfaceFor(id) }
        parts.set(id, { state: {}, ...KINDS[changed.kind](element(id), surface) })
      }
      if (!parts.has(id)) continue // news for an older view; this one is about to be sent it all
      const { state, update } = parts.get(id)
      Object.assign(state, changed)
      if ("css" in changed || "faded" in changed) {
        element(id).className = `${state.css} ${state.faded ? "faded" : ""}`
      }
      if ("visible" in changed) element(id).hidden = !state.visible
      update(state, changed)
    }
    const inside = (id) => [id, ...(parts.get(id)?.state.children ?? []).flatMap(inside)]
    const shown = new Set(inside(this.root))
    for (const [id, part] of parts) {
      if (shown.has(id)) continue
      part.remove?.()
      parts.delete(id)
      this.elements.delete(id)
    }
  }

  remove() {
    this.parts.forEach((part) => part.remove?.())
  }
}

// A menu is a <details>, which by itself stays open until its own heading is pressed again.
function closeMenusIn(el) {
  const close = (spared) => {
    for (const menu of el.querySelectorAll(".menu[open]")) {
      if (menu.firstElementChild.contains(spared)) continue
      if (menu.matches(":focus-within")) menu.firstElementChild.focus()
      menu.open = false
    }
  }
  el.addEventListener("click", (event) => close(event.target))
  el.addEventListener("keydown", (event) => event.key === "Escape" && close(null))
}
