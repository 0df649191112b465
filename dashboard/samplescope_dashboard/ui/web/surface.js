// Draws the tree of parts that Python describes, and keeps it up to date.
//
// Each kind of part has a function of its element and of the surface. It returns how to `update`
// the element, given the part's whole state and what has just changed in it.
const KINDS = { bar, box, chart, checklist, markup, page, slot, tabKey, upload }

// Every view of a screen is sent its files.
const saved = new Set()

function save({ id, name, content }) {
  if (saved.has(id)) return
  saved.add(id)
  const bytes = Uint8Array.from(atob(content), (character) => character.charCodeAt(0))
  const link = document.createElement("a")
  link.href = URL.createObjectURL(new Blob([bytes]))
  link.download = name
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
}

const SILENCE = 3000 // milliseconds

// Controls go on moving when a notebook's kernel is gone, so each use of one asks for a sign of life.
function watchForSilence(model, content) {
  const notice = Object.assign(document.createElement("p"), {
    className: "notice",
    role: "alert",
    hidden: true,
    textContent:
      "Python is not answering, so these results are for earlier settings. " +
      "Wait for any running cell. If the kernel was restarted, run this cell again.",
  })
  const show = (silent) => {
    notice.hidden = !silent
    content.style.opacity = silent ? 0.4 : ""
  }
  let timer = null
  const ask = () => {
    if (timer !== null) return
    timer = setTimeout(show, SILENCE, true)
    model.send_msg({ ping: true })
  }
  for (const use of ["pointerdown", "keydown"]) content.addEventListener(use, ask, true)
  model.on("msg:custom", () => {
    clearTimeout(timer)
    timer = null
    show(false)
  })
  return notice
}

export function render({ model, el, view }) {
  const parts = new Map()
  const elements = new Map()
  const initial = JSON.parse(model.initial)
  const [root] = Object.keys(initial)

  // A widget and the news of its slot may arrive in either order.
  const element = (id) => {
    if (!elements.has(id)) elements.set(id, document.createElement("div"))
    return elements.get(id)
  }
  const create = (id, kind) => {
    const send = (data) => model.send_msg({ part: id, data })
    const surface = { element, send, document: view.model.document }
    return { state: {}, ...KINDS[kind](element(id), surface) }
  }
  const inside = (id) => [id, ...(parts.get(id)?.state.children ?? []).flatMap(inside)]
  const apply = (changes) => {
    for (const [id, changed] of Object.entries(changes)) {
      if (changed.kind && !parts.has(id)) parts.set(id, create(id, changed.kind))
      if (!parts.has(id)) continue // news for an older view; this one is about to be sent it all
      const { state, update } = parts.get(id)
      Object.assign(state, changed)
      if ("css" in changed || "faded" in changed) {
        element(id).className = `${state.css} ${state.faded ? "faded" : ""}`
      }
      if ("visible" in changed) element(id).hidden = !state.visible
      update(state, changed)
    }
    const shown = new Set(inside(root))
    for (const [id, part] of parts) {
      if (shown.has(id)) continue
      part.remove?.()
      parts.delete(id)
      elements.delete(id)
    }
  }
  const placeWidgets = () =>
    model.get_child("widgets").forEach((widget, index) => {
      const holder = element(model.widgets[index].tags[0])
      if (widget && widget.parentNode !== holder) holder.replaceChildren(widget)
    })

  // A served page is told when its connection drops.
  if (initial[root].kind !== "page") el.append(watchForSilence(model, element(root)))
  el.append(element(root))
  apply(initial)
  placeWidgets()
  model.on("widgets", placeWidgets)
  model.on("msg:custom", ({ changes, file }) => {
    if (changes) apply(JSON.parse(changes))
    if (file) save(file)
  })
  model.on("remove", () => parts.forEach((part) => part.remove?.()))
  model.on("after_render", () => model.send_msg({ shown: true }))
}
