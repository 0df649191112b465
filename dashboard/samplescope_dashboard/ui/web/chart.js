// A chart: a Bokeh figure that lives in the browser alone, and is given only its data.

const CHART = `<h3></h3><div class="figure" role="img"></div>
  <div class="footer"><div></div><div class="tools">
    <button value="reset" hidden>Reset</button>
    <details class="menu"><summary>Plot</summary><div>
      <button value="zoom" title="Or drag a box, pinch, or scroll with Ctrl">Zoom</button>
      <button value="table" aria-expanded="false">Table</button>
      <button value="svg">Save SVG</button><button value="png">Save PNG</button>
    </div></details>
  </div></div><div></div>`

class Figure {
  static async embed(json, frame, onZoom) {
    const [view] = await Bokeh.embed.embed_item(JSON.parse(json), frame)
    return new Figure(json, frame, view, onZoom)
  }

  constructor(json, frame, view, onZoom) {
    const plot = view.model
    Object.assign(this, { json, frame, view, plot, onZoom })
    this.axes = [new ChartAxis(plot.below[0], plot.x_range), new ChartAxis(plot.left[0], plot.y_range)]
    const { inner_width, inner_height } = plot.properties
    for (const moved of [plot.x_range, plot.y_range, inner_width, inner_height]) {
      moved.change.connect(() => this.fitSoon())
    }
  }

  show(name, content) {
    const sources = content.sources
    const keepZoom = this.axes.every((axis, i) => axis.fits(content.axes[i]))
    this.axes.forEach((axis, i) => axis.show(content.axes[i], keepZoom))
    for (const lines of this.plot.center) lines.visible = content.grid
    for (const { name: kind, data_source } of this.plot.renderers) {
      data_source.name = `${name} ${kind}`
      if (kind !== "text") data_source.data = sources[kind]
    }
    Object.assign(this, { labels: sources.text, lines: sources.line })
    this.fit()
  }

  fitSoon() {
    this.due ||= requestAnimationFrame(() => this.fit())
  }

  // Redoes what depends on the range, the size or the theme. A canvas inherits no style.
  fit() {
    cancelAnimationFrame(this.due)
    this.due = 0
    const { color, outlineColor: paper, fontSize, fontFamily } = getComputedStyle(this.frame)
    if (!this.labels || !color) return
    const { inner_width, inner_height } = this.plot.properties
    const width = inner_width.is_unset ? 0 : inner_width.get_value()
    const height = inner_height.is_unset ? 0 : inner_height.get_value()
    const [x, y] = this.axes
    const full = 0.82 * parseFloat(fontSize)
    x.setInk(color, full, fontFamily, width)
    y.setInk(color, full, fontFamily, height)
    this.axes.forEach((axis) => axis.setTicks())

    const toPixels = (across, up) => [width * x.share(across), height * (1 - y.share(up))]
    const lines = this.lines.x.map((xs, i) => xs.map((at, j) => toPixels(at, this.lines.y[i][j])))
    const { size, data } = fitLabels(this.labels, toPixels, { width, height, lines }, full, fontFamily)
    const { glyph, data_source } = this.plot.renderers.at(-1)
    data_source.data = data
    glyph.setv({
      background_fill_color: { value: paper },
      background_fill_alpha: { field: "backdrop" },
      text_color: { value: color },
      text_font: { value: fontFamily },
      text_font_size: { value: `${size}px` },
    })

    // A finger must still scroll the page, so it moves the chart only once that is zoomed.
    const zoomed = x.zoomed || y.zoomed
    const dragging = zoomed ? "pan" : matchMedia("(pointer: fine)").matches && "box"
    for (const tool of this.plot.toolbar.tools) if (tool.name) tool.active = tool.name === dragging
    this.onZoom(zoomed)
  }

  remove() {
    cancelAnimationFrame(this.due)
    Bokeh.documents.splice(Bokeh.documents.indexOf(this.plot.document), 1)
    this.view.remove()
  }
}

function chart(el, { send }) {
  el.innerHTML = CHART
  const [title, frame, footer, numbers] = el.children
  const buttons = Object.fromEntries([...el.querySelectorAll("button")].map((b) => [b.value, b]))
  let state, figure, drawn
  let drawing = Promise.resolve()

  const discard = () => {
    figure?.remove()
    figure = drawn = undefined
  }
  const draw = async () => {
    if (!frame.offsetWidth) return
    if (figure?.json !== state.figure) {
      discard()
      figure = await Figure.embed(state.figure, frame, (zoomed) => (buttons.reset.hidden = !zoomed))
    }
    if (drawn === state.chart) return figure.fit()
    drawn = state.chart
    figure.show(state.name, JSON.parse(drawn, (_, value) => value ?? NaN))
  }
  const inTurn = (step) => (drawing = drawing.then(step, step))
  const update = (whole, changed) => {
    state = whole
    el.dataset.name = state.name
    el.style.setProperty("--height", `${state.height / 16}rem`) // so that it grows with the type
    for (const name of ["table", "svg", "png"]) buttons[name].hidden = state.lacks?.includes(name)
    if ("title" in changed) title.textContent = state.title
    if ("legend" in changed) footer.firstElementChild.innerHTML = state.legend
    if ("subject" in changed) {
      frame.ariaLabel = state.subject
      for (const each of el.querySelectorAll("button, summary")) each.ariaLabel = `${each.textContent} of ${state.subject}`
    }
    if ("numbers" in changed) {
      const scrolled = numbers.firstElementChild?.scrollTop
      numbers.innerHTML = state.numbers
      numbers.firstElementChild?.scrollTo(0, scrolled ?? 0)
      buttons.table.ariaExpanded = state.table_open
    }
    if ("chart" in changed) inTurn(draw)
  }

  for (const button of Object.values(buttons)) button.onclick = () => send(button.value)
  buttons.zoom.onclick = () => figure?.axes.forEach((axis) => axis.zoomIn())
  buttons.reset.onclick = frame.ondblclick = () => figure?.axes.forEach((axis) => axis.reset())
  frame.ontransitionend = () => inTurn(draw) // the style sheet makes a change of theme a transition
  const sizes = new ResizeObserver(() => inTurn(draw)) // also fires once the frame is on the page
  sizes.observe(frame)
  const remove = () => {
    sizes.disconnect()
    inTurn(discard)
  }
  return { update, remove }
}
