function save({ name, content }) {
  const bytes = Uint8Array.from(atob(content), (character) => character.charCodeAt(0))
  const link = document.createElement("a")
  link.href = URL.createObjectURL(new Blob([bytes]))
  link.download = name
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
}

function sayConnectionLost() {
  if (document.getElementById("connection-lost")) return
  const banner = document.createElement("div")
  banner.id = "connection-lost"
  banner.role = "alert"
  banner.style.cssText = `position: fixed; inset: 0 0 auto; z-index: 10000; padding: 1.2em;
    background: #a63d00; color: white; text-align: center`
  const reload = document.createElement("button")
  reload.textContent = "Reload"
  reload.style.font = "inherit"
  reload.onclick = () => location.reload()
  banner.append("The connection to the server was lost. Reloading restores this view. ", reload)
  document.body.append(banner)
}

export function render({ model, view }) {
  // Replacing the address, not pushing it, keeps a slider's steps out of the Back button.
  // Safari refuses more than about ten replacements a second.
  let pending
  const writeAddress = () => {
    clearTimeout(pending)
    const address = location.pathname + (model.query && `?${model.query}`)
    pending = setTimeout(() => history.replaceState(null, "", address), 120)
  }
  const setTypeSize = () => {
    document.documentElement.style.fontSize = model.large ? "135%" : ""
  }
  model.on("msg:custom", save)
  model.on("after_render", () => (model.rendered = true))
  if (model.query === null) return // a notebook's page is not ours to change

  model.on("query", writeAddress)
  model.on("large", setTypeSize)
  model.base = location.origin + location.pathname
  writeAddress()
  setTypeSize()
  view.model.document.on_event("connection_lost", sayConnectionLost)
}
