// A lesson's question. Until it is answered or skipped, the style sheet hides all that is secret.

const SKIPPED = "skipped"

function prediction(el) {
  const update = (state, changed) => {
    if (!("markup" in changed)) return
    setMarkup(el, state.markup)
    const question = el.querySelector("details")
    const buttons = [...el.querySelectorAll("button")]
    const name = `samplescope-prediction-${state.name}`
    const decide = (choice) => {
      tabStorage()?.setItem(name, choice)
      question.classList.remove("undecided")
      question.open = false
      for (const button of buttons) {
        if (button.value !== SKIPPED) button.ariaPressed = button.value === choice
      }
      for (const each of el.closest(".lesson").querySelectorAll("[data-if-chosen]")) {
        each.hidden = each.dataset.ifChosen !== choice
      }
    }
    for (const button of buttons) {
      button.onclick = () => {
        decide(button.value)
        question.firstElementChild.focus()
      }
    }
    const earlier = state.chosen || tabStorage()?.getItem(name)
    // The lesson's other parts are drawn by then.
    if (buttons.some(({ value }) => value === earlier)) queueMicrotask(() => decide(earlier))
  }
  return { update }
}
