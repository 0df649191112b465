// The simple kinds of part. tree.js says what a kind is.

const CHUNK_BYTES = 2_000_000
const SEARCH_FROM = 12
const WATCHED = ["disabled", "aria-valuenow"]

function setMarkup(el, text) {
  el.innerHTML = text
  drawFormulas(el)
}

// Leaves alone the children that stay, so that none loses the focus or a drag.
function setChildren(el, wanted) {
  for (const child of [...el.children]) if (!wanted.includes(child)) child.remove()
  wanted.forEach((child, i) => el.children[i] === child || el.insertBefore(child, el.children[i]))
}

function box(el, { element }) {
  return { update: (_, { children }) => children && setChildren(el, children.map(element)) }
}

function markup(el) {
  return { update: (state, changed) => "markup" in changed && setMarkup(el, state.markup) }
}

// The clipboard's own API needs https, which a laptop in a classroom does not have.
function copyAddress(button) {
  const field = document.body.appendChild(document.createElement("textarea"))
  field.value = location.href
  field.select()
  document.execCommand("copy")
  field.remove()
  button.focus()
}

function bar(el, { send }) {
  el.innerHTML = `<div class="bar"><div class="lead"></div></div>`
  const lead = el.querySelector(".lead")
  const buttons = []
  const showButton = ({ markup, quiet, pressed, expanded, disabled, visible, copies }, index) => {
    const button = (buttons[index] ??= lead.parentNode.appendChild(document.createElement("button")))
    if (button.markup !== markup) setMarkup(button, markup)
    Object.assign(button, {
      markup,
      className: quiet ? "quiet" : "",
      ariaPressed: pressed,
      ariaExpanded: expanded,
      disabled,
      hidden: !visible,
      onclick: () => {
        if (copies) copyAddress(button)
        send(index)
      },
    })
  }
  const update = (state, changed) => {
    if ("markup" in changed) setMarkup(lead, state.markup)
    changed.buttons?.forEach(showButton)
  }
  return { update }
}

// Gives a widget what Bokeh leaves out: a name and value to be read aloud, and a filled track.
function slot(el) {
  let label
  const describe = () => {
    const root = el.firstElementChild?.shadowRoot
    if (!root) return
    watcher.observe(root, { childList: true, subtree: true, attributeFilter: WATCHED })
    for (const control of root.querySelectorAll("[role=slider], :host > input")) {
      const disabled = Boolean(control.closest("[disabled]"))
      Object.assign(control, { ariaLabel: label, ariaDisabled: disabled, tabIndex: -disabled })
      const { ariaValueNow: now, ariaValueMin: least, ariaValueMax: most } = control
      if (!now) continue
      control.ariaValueText = root.querySelector(".bk-slider-value").textContent
      el.style.setProperty("--filled", `${(100 * (now - least)) / (most - least)}%`)
    }
    if (root.querySelector("label > input")) Object.assign(el, { role: "group", ariaLabel: label })
  }
  const watcher = new MutationObserver(describe)
  watcher.observe(el, { childList: true })
  const update = (state) => {
    label = state.label
    describe()
  }
  return { update, remove: () => watcher.disconnect() }
}

function checklist(el, { element }) {
  el.innerHTML = `<details><summary><span class="label"></span> <span class="chosen"></span></summary>
    <input type="search" placeholder="Search"><div class="items"></div></details>`
  const [details, summary, label, chosen, search, items] = el.querySelectorAll("*")
  const rows = () => [...(items.firstChild.firstChild?.shadowRoot.querySelectorAll("label") ?? [])]
  const filter = () => {
    const wanted = search.value.toLowerCase()
    for (const row of rows()) row.hidden = !row.textContent.toLowerCase().includes(wanted)
  }
  search.oninput = filter
  details.ontoggle = () => {
    Object.assign(search, { value: "", hidden: rows().length < SEARCH_FROM })
    filter()
  }
  details.onkeydown = (event) => {
    if (event.key === "ArrowDown" && event.target === summary) {
      event.preventDefault()
      details.open = true
    } else if (event.key === "Escape") {
      details.open = false
      summary.focus()
    }
  }
  const update = (state) => {
    label.textContent = state.label
    search.ariaLabel = `Search ${state.label}`
    chosen.textContent = state.chosen.join(", ") || "None ticked"
    setChildren(items, state.children.map(element))
  }
  return { update }
}

function tabStorage() {
  try {
    return sessionStorage
  } catch {
    return null // a browser that blocks cookies blocks this too, and remembers for one page
  }
}

function tabKey(_, { send }) {
  const name = "samplescope-tab"
  send(tabStorage()?.getItem(name) ?? "")
  return { update: ({ key }) => key && tabStorage()?.setItem(name, key) }
}

function upload(el, { send }) {
  el.innerHTML = `<label class="upload"><span></span><input type="file"></label>`
  const input = el.querySelector("input")
  let maxBytes, current
  const take = async (files) => {
    const file = (current = files[0])
    if (files.length > 1) return send({ several: true })
    if (!file) return
    const { name, size } = file
    input.value = "" // so that the same file can be chosen again, once it is mended
    if (size === 0 || size > maxBytes) return send({ name, size, start: 0 })
    for (let start = 0; start < size; start += CHUNK_BYTES) {
      const chunk = await file.slice(start, start + CHUNK_BYTES).arrayBuffer()
      if (file === current) send({ name, size, start, chunk })
    }
  }
  input.onchange = () => take(input.files)
  el.ondragover = (event) => event.preventDefault()
  el.ondrop = (event) => {
    event.preventDefault()
    take(event.dataTransfer.files)
  }
  const update = (state) => {
    el.querySelector("span").textContent = state.label
    maxBytes = state.max_bytes
  }
  return { update }
}
