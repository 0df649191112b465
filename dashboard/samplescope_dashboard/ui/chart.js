const MARKUP = `<h3></h3><div class="figure" role="img"></div>
  <div class="footer"><div></div><div class="tools">
    <button value="table" aria-expanded="false">Table</button>
    <button value="svg">SVG</button><button value="png">PNG</button>
  </div></div><div></div>`

function setAxis(axis, range, { label, start, end, ticks, upright }) {
  const { BasicTicker, FixedTicker } = Bokeh.Models
  range.setv({ start, end })
  axis.setv({
    axis_label: label,
    ticker: ticks ? new FixedTicker({ ticks: ticks.map(([at]) => at) }) : new BasicTicker(),
    major_label_overrides: new Map(ticks || []),
    major_label_orientation: upright ? "vertical" : "horizontal",
  })
}

function setData(plot, { name, axes, grid, sources }) {
  // A change of axes lays the whole figure out again, so it is made only when they differ.
  if (plot.tags[0] !== JSON.stringify(axes)) {
    plot.tags = [JSON.stringify(axes)]
    setAxis(plot.below[0], plot.x_range, axes[0])
    setAxis(plot.left[0], plot.y_range, axes[1])
  }
  for (const lines of plot.center) lines.visible = grid
  for (const { name: kind, data_source } of plot.renderers) {
    data_source.setv({ name: `${name} ${kind}`, data: sources[kind] })
  }
}

// A canvas inherits nothing, so the page's ink and type size are copied to it.
function setInk(plot, { color, fontSize }) {
  const size = `${0.82 * parseFloat(fontSize)}px`
  for (const axis of [...plot.below, ...plot.left]) {
    axis.setv({
      axis_label_text_color: color,
      axis_label_text_font_size: size,
      major_label_text_color: color,
      major_label_text_font_size: size,
    })
  }
  plot.renderers.at(-1).glyph.setv({ text_color: { value: color }, text_font_size: { value: size } })
}

export function render({ model, el }) {
  el.style.width = "100%"
  el.innerHTML = MARKUP
  const [title, frame, footer, numbers] = el.children
  const buttons = [...el.querySelectorAll("button")]
  let content, shown, view
  let drawing = Promise.resolve()

  const discard = () => {
    if (!view) return
    Bokeh.documents.splice(Bokeh.documents.indexOf(view.model.document), 1)
    view.remove()
    view = shown = undefined
  }
  const draw = async () => {
    if (!frame.isConnected) return
    if (shown !== model.figure) {
      discard()
      shown = model.figure
      ;[view] = await Bokeh.embed.embed_item(JSON.parse(shown), frame)
    }
    setInk(view.model, getComputedStyle(frame))
    setData(view.model, content)
  }
  const redraw = () => (drawing = drawing.then(draw, draw))
  const showContent = () => {
    content = JSON.parse(model.content, (_, value) => value ?? NaN)
    title.textContent = content.title
    footer.firstElementChild.innerHTML = content.legend
    frame.style.height = `${content.height / 16}rem` // so that it grows with the type
    frame.ariaLabel = content.subject
    for (const button of buttons) button.ariaLabel = `${button.textContent} of ${content.subject}`
    redraw()
  }
  const showNumbers = () => {
    const scrolled = numbers.firstElementChild?.scrollTop
    numbers.innerHTML = model.numbers
    numbers.firstElementChild?.scrollTo(0, scrolled ?? 0)
    buttons[0].ariaExpanded = Boolean(model.numbers)
  }

  for (const button of buttons) button.onclick = () => model.send_msg(button.value)
  frame.ontransitionend = redraw // the style sheet makes a change of theme a transition
  new ResizeObserver(redraw).observe(frame) // also fires once the frame is on the page
  model.on("content", showContent)
  model.on("numbers", showNumbers)
  model.on("remove", discard)
  showContent()
  showNumbers()
}
