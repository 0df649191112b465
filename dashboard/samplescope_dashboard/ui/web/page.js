// The part that stands for the browser's window.

function sayConnectionLost() {
  document.getElementById("connection-lost").hidden = false
}

function page(el, surface) {
  const { update: showChildren } = box(el, surface)
  const { classList } = document.documentElement
  let pending
  const update = (state, changed) => {
    showChildren(state, changed)
    classList.toggle("dark", state.dark)
    classList.toggle("large", state.large)
    el.classList.toggle("large", state.large) // the style sheet cannot see the document's classes
    if (!("query" in changed)) return
    // Replacing the address, not pushing it, keeps a slider's steps out of the Back button.
    // Safari refuses more than about ten replacements a second.
    const address = location.pathname + (state.query && `?${state.query}`)
    clearTimeout(pending)
    pending = setTimeout(() => history.replaceState(null, "", address), 120)
  }
  document.getElementById("opening")?.remove()
  surface.document.on_event("connection_lost", sayConnectionLost)
  // A page that Back takes out of the browser's cache has lost its connection.
  addEventListener("pageshow", (event) => event.persisted && location.reload())
  surface.send(location.origin + location.pathname)
  return { update }
}
