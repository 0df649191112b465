// A plain HTML control, which stands where a live page has a Panel widget.

function make(tag, properties, ...children) {
  const el = Object.assign(document.createElement(tag), properties)
  el.append(...children)
  return el
}

// Each returns its markup's elements, and how to read and to write its value.
const INPUTS = {
  slider(options, title) {
    const texts = options.map(([text]) => text)
    const input = make("input", { type: "range", max: texts.length - 1 })
    const write = (text) => (input.value = texts.indexOf(text))
    return [make("label", {}, make("span", {}, title, ": ", make("b")), input), () => texts[input.value], write]
  },
  select(options, title) {
    const input = make("select", {}, ...options.map(([text, label]) => new Option(label, text)))
    return [make("label", {}, title, input), () => input.value, (text) => (input.value = text)]
  },
  box(_, title) {
    const input = make("input", { type: "checkbox" })
    const write = (text) => (input.checked = text === "true")
    return [make("label", { className: "tick" }, input, title), () => `${input.checked}`, write]
  },
  boxes(options) {
    const inputs = options.map(([value]) => make("input", { type: "checkbox", value }))
    const rows = inputs.map((input, i) => make("label", { className: "tick" }, input, options[i][1]))
    const read = () => inputs.flatMap((input) => (input.checked ? [input.value] : [])).join()
    const write = (text) => inputs.forEach((input) => (input.checked = text.split(",").includes(input.value)))
    return [make("div", { role: "group" }, ...rows), read, write]
  },
}

function dial(el, { recording }) {
  let write
  const update = ({ key, label, shown, disabled }) => {
    if (!write) {
      const { kind, options } = recording.dials[key]
      const [content, read, set] = INPUTS[kind](options, label)
      el.append(make("div", { className: "dial" }, content))
      write = () => set(recording.values[key])
      el.oninput = () => recording.choose(key, read()) || write()
      el.onchange = () => recording.rest()
    }
    write()
    el.querySelector("b")?.replaceChildren(shown)
    for (const named of el.querySelectorAll("[type=range], select, [role=group]")) named.ariaLabel = label
    for (const input of el.querySelectorAll("input, select")) input.disabled = disabled
    el.querySelector("[type=range]")?.setAttribute("aria-valuetext", shown)
  }
  return { update }
}
