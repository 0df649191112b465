// One axis of a chart: its range, which the visitor may have zoomed, and its numbers.

const SMALLEST_TYPE = 8
const NUMBERS = new Intl.NumberFormat("en", { maximumSignificantDigits: 8 })

function tickText(tick) {
  const size = Math.abs(tick)
  const text = size && (size < 1e-4 || size > 1e7) ? Number(tick.toPrecision(8)).toExponential() : NUMBERS.format(tick + 0)
  return text.replaceAll("-", "−")
}

// Returns round numbers for part of a log axis, or false where it is so short as to be linear.
function roundTicks({ start, end }) {
  const first = Math.floor(Math.log10(start))
  const powers = Array.from({ length: Math.ceil(Math.log10(end)) - first + 1 }, (_, i) => first + i)
  for (const leads of [[1], [1, 2, 5], [1, 1.5, 2, 3, 4, 5, 6, 8]]) {
    const all = powers.flatMap((power) => leads.map((lead) => Number(`${lead}e${power}`)))
    const shown = all.filter((tick) => start <= tick && tick <= end)
    if (shown.length >= 4) return shown.map((tick) => [tick, tickText(tick)])
  }
  return false
}

class ChartAxis {
  constructor(axis, range) {
    Object.assign(this, { axis, range })
    // Bokeh formats every tick several times for each frame, and its own ways of doing so are slow.
    axis.formatter = new Bokeh.Models.BasicTickFormatter()
    axis.formatter.doFormat = (ticks) => ticks.map(tickText)
  }

  get zoomed() {
    if (!this.whole) return false
    return this.share(this.whole.end) - this.share(this.whole.start) > 1.001
  }

  scaled(value) {
    return this.whole.log ? Math.log(value) : value
  }

  // How far along the visible range a value lies.
  share(value) {
    const [start, end] = [this.scaled(this.range.start), this.scaled(this.range.end)]
    return (this.scaled(value) - start) / (end - start)
  }

  // Whether a zoom still means something on another axis.
  fits({ label, start, end }) {
    const inside = start <= this.range.start && this.range.end <= end
    return label === this.whole?.label && (inside || !this.zoomed)
  }

  // A change of axes lays the whole figure out again, so it is made only when they differ.
  show(whole, keepZoom) {
    const stay = keepZoom && this.zoomed
    if (!stay && this.zoomed) this.reset()
    if (JSON.stringify(whole) === JSON.stringify(this.whole)) return
    this.whole = whole
    this.range.bounds = [whole.start, whole.end]
    if (!stay) this.reset()
    this.axis.setv({
      axis_label: whole.label,
      major_label_orientation: whole.upright ? "vertical" : "horizontal",
    })
  }

  reset() {
    this.range.setv({ start: this.whole.start, end: this.whole.end })
  }

  zoomIn() {
    const [start, end] = [this.scaled(this.range.start), this.scaled(this.range.end)]
    const unscaled = this.whole.log ? Math.exp : Number
    const cut = (end - start) / 4
    this.range.setv({ start: unscaled(start + cut), end: unscaled(end - cut) })
  }

  // The server's numbers suit the whole range. Zoomed in, few of them would be in view.
  setTicks() {
    const { BasicTicker, FixedTicker } = Bokeh.Models
    const { ticks, named, log } = this.whole
    const wanted = named || !this.zoomed ? ticks : log && roundTicks(this.range)
    if (JSON.stringify(wanted) === this.ticked) return
    this.ticked = JSON.stringify(wanted)
    this.axis.setv({
      ticker: wanted ? new FixedTicker({ ticks: wanted.map(([at]) => at) }) : new BasicTicker(),
      major_label_overrides: new Map(wanted || []),
    })
  }

  // A long list of names is set smaller, so that each has its own line.
  setInk(color, size, font, pixels) {
    const each = this.whole.named ? pixels / (this.range.end - this.range.start) : Infinity
    const small = Math.max(Math.min(size, Math.floor(each / 1.15)), SMALLEST_TYPE)
    this.axis.setv({
      axis_label_text_color: color,
      axis_label_text_font: font,
      axis_label_text_font_size: `${size}px`,
      major_label_text_color: color,
      major_label_text_font: font,
      major_label_text_font_size: `${this.whole.ticks.length > 6 ? small : size}px`,
    })
  }
}
