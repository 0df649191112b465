// Connects a tree of parts to Python, as a Panel component.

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
  const initial = JSON.parse(model.initial)
  const [root] = Object.keys(initial)
  const tree = new Tree(root, (id) => ({
    send: (data) => model.send_msg({ part: id, data }),
    document: view.model.document,
  }))
  const placeWidgets = () =>
    model.get_child("widgets").forEach((widget, index) => {
      const holder = tree.element(model.widgets[index].tags[0])
      if (widget && widget.parentNode !== holder) holder.replaceChildren(widget)
    })

  // A served page is told when its connection drops.
  if (initial[root].kind !== "page") el.append(watchForSilence(model, tree.element(root)))
  el.append(tree.element(root))
  tree.apply(initial)
  placeWidgets()
  model.on("widgets", placeWidgets)
  model.on("msg:custom", ({ changes, file }) => {
    if (changes) tree.apply(JSON.parse(changes))
    if (file) save(file)
  })
  model.on("remove", () => tree.remove())
  model.on("after_render", () => model.send_msg({ shown: true }))
}
