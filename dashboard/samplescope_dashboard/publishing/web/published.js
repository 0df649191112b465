// Stands in for Python on a published page: it shows whichever recorded state the controls choose.

const MAX_PINS = 5
const PIN_COLORS = ["#cc79a7", "#56b4e9", "#8a6fe0", "#009e73", "#e69f00"]
const GHOST_COLOR = "#858c96"

KINDS.dial = dial

async function showRecording(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0))
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))
  const [{ dials, states }, pool] = await new Response(text).json()
  new Recording(dials, states, pool, document.querySelector("main"))
}

class Recording {
  // A state is the controls' values, then numbers in the pool: its page, its trials and its curve.
  constructor(dials, states, pool, holder) {
    Object.assign(this, { dials, states, pool, shown: {}, sample: 0, pins: [], tables: new Set() })
    this.values = Object.fromEntries(Object.entries(dials).map(([key, { start }]) => [key, start]))
    this.tree = new Tree("", (id) => ({ recording: this, send: (data) => this.receive(id, data) }))
    holder.replaceChildren(this.tree.element(""))
    this.state = this.find(this.values)
    this.rest()
    this.draw()
  }

  get curve() {
    return this.pool[this.state[3]]
  }

  find(values) {
    return this.states.find(([own]) => Object.keys(own).every((key) => own[key] === values[key]))
  }

  // Returns whether there is such a state. There is none with every method unticked, for one.
  choose(key, text) {
    const state = this.find({ ...this.values, [key]: text })
    if (!state) return false
    this.values[key] = text
    this.state = state
    if (this.nameOf(this.rested)) this.ghost = this.rested
    this.draw()
    return true
  }

  // A value that a slider only passed through must not become the "before" curve.
  rest() {
    this.rested = this.curve
  }

  receive(id, message) {
    const action = message === "table" ? message : this.shown[id].buttons[message].offline
    if (action === "table") this.tables.delete(id) || this.tables.add(id)
    if (action === "resample") this.sample++
    if (action === "unpin") this.pins = []
    if (action === "pin" && this.curve) {
      const others = this.pins.filter(({ about }) => `${about}` !== `${this.curve.about}`)
      this.pins = [...others, this.curve].slice(-MAX_PINS)
    }
    this.draw()
  }

  // Names another curve by what sets it apart. It has no name if it cannot stand beside this one.
  nameOf(other) {
    if (!other || `${other.axes}` !== `${this.curve?.axes}`) return ""
    return other.about.filter((each) => !this.curve.about.includes(each)).join(", ")
  }

  draw() {
    const states = {}
    this.unfold(this.state[1], "", states)
    const changes = {}
    for (const [id, state] of Object.entries(states)) {
      const changed = Object.entries(state).filter(([name, value]) => value !== this.shown[id]?.[name])
      changes[id] = Object.fromEntries(changed)
    }
    this.shown = states
    this.tree.apply(changes)
  }

  // A part is known by its place, so that one which stays is updated and not rebuilt.
  unfold(number, id, states) {
    const { pool } = this
    const trials = this.state[2]
    const node = pool[number === trials[0] ? trials[this.sample % trials.length] : number]
    const state = Object.fromEntries(Object.entries(node).map(([name, value]) => [name, pool[value]]))
    states[id] = state
    state.children &&= state.children.map((child, i) => {
      const place = `${id}/${i} ${pool[pool[child].kind]} ${pool[pool[child].key] ?? ""}`
      this.unfold(child, place, states)
      return place
    })
    state.buttons &&= state.buttons.map((b) => (b.offline === "unpin" ? { ...b, visible: !!this.pins.length } : b))
    if (state.kind !== "chart") return
    state.table_open = this.tables.has(id)
    if (!state.table_open) state.numbers = ""
    if (state.name === "main") this.addCurves(state)
  }

  addCurves(state) {
    const lines = this.pins.map((pin, i) => [pin, this.nameOf(pin), PIN_COLORS[i], 1, 2])
    const ghost = this.nameOf(this.ghost)
    if (ghost && !lines.some(([, name]) => name === ghost)) {
      lines.push([this.ghost, `Before: ${ghost}`, GHOST_COLOR, 0.55, 3])
    }
    const chart = JSON.parse(state.chart)
    for (const [{ x, y }, label, color, alpha, width] of lines) {
      if (!label || chart.sources.line.y.some((drawn) => `${drawn}` === `${y}`)) continue
      const row = { x, y, label, color, alpha, width, dash: [] }
      for (const [name, column] of Object.entries(chart.sources.line)) column.push(row[name])
      const swatch = `<path d="M0 6h28" stroke="${color}" stroke-width="${width}" opacity="${alpha}"/>`
      const text = make("span", { textContent: label }).innerHTML
      const entry = `<li><svg width="28" height="12" aria-hidden="true">${swatch}</svg>${text}</li></ul>`
      state.legend = state.legend.slice(0, -"</ul>".length) + entry
    }
    state.chart = JSON.stringify(chart)
  }
}
