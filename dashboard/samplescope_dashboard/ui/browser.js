export function render({ model }) {
  // Replacing the address, not pushing it, keeps a slider's steps out of the Back button.
  const writeAddress = () => {
    if (model.query !== null) {
      history.replaceState(null, "", location.pathname + (model.query && `?${model.query}`))
    }
  }
  model.on("query", writeAddress)
  model.on("after_render", () => {
    writeAddress()
    model.rendered = true
  })
}
