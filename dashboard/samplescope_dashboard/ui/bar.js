// The clipboard's own API needs https, which a laptop in a classroom does not have.
function copyAddress(button) {
  const field = document.body.appendChild(document.createElement("textarea"))
  field.value = location.href
  field.select()
  document.execCommand("copy")
  field.remove()
  button.focus()
}

export function render({ model, el }) {
  el.style.width = "100%"
  el.innerHTML = `<div class="bar"><div class="lead"></div></div>`
  const bar = el.firstElementChild
  const buttons = model.buttons.map(({ copies }, index) => {
    const button = bar.appendChild(document.createElement("button"))
    button.onclick = () => {
      if (copies) copyAddress(button)
      model.send_msg(index)
    }
    return button
  })
  const showMarkup = () => (bar.firstElementChild.innerHTML = model.markup)
  const showButtons = () =>
    model.buttons.forEach(({ label, quiet, pressed, disabled, visible }, index) =>
      Object.assign(buttons[index], {
        textContent: label,
        className: quiet ? "quiet" : "",
        ariaPressed: pressed,
        disabled,
        hidden: !visible,
      }),
    )
  model.on("markup", showMarkup)
  model.on("buttons", showButtons)
  showMarkup()
  showButtons()
}
