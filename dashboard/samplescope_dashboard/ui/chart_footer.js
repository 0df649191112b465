export function render({ model, el }) {
  el.innerHTML = `<div class="footer"><div></div><div class="tools">
    <button value="table" aria-expanded="false">Table</button>
    <button value="svg">SVG</button><button value="png">PNG</button></div></div><div></div>`
  const [legend, numbers] = [el.querySelector(".footer > div"), el.lastElementChild]
  const buttons = [...el.querySelectorAll("button")]
  for (const button of buttons) button.onclick = () => model.send_msg(button.value)

  const update = () => {
    legend.innerHTML = model.legend
    const scrolled = numbers.firstElementChild?.scrollTop
    numbers.innerHTML = model.numbers
    numbers.firstElementChild?.scrollTo(0, scrolled ?? 0)
    buttons[0].ariaExpanded = Boolean(model.numbers)
    for (const button of buttons) button.ariaLabel = `${button.textContent} of ${model.subject}`
  }
  for (const name of ["legend", "numbers", "subject"]) model.on(name, update)
  update()
}
