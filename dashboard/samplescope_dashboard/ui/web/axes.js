// One axis of a chart: its range, which the visitor may have zoomed, and its numbers.

const SMALLEST_TYPE = 8
const NUMBERS = new Intl.NumberFormat("en", { maximumSignificantDigits: 8 })

function tickText(tick) {
  const size = Math.abs(tick)
  const text = size && (size < 1e-4 || size > 1e7) ? Number(tick.toPrecision(8)).toExponential() : NUMBERS.format(tick + 0)
  return text.replaceAll("-", "−")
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

  // A change of axes lays the whole figure out again, so it is made only when they differ.
  show(whole) {
    if (JSON.stringify(whole) === JSON.stringify(this.whole)) return
    const { start, end } = this.range
    const stay = this.zoomed && whole.label === this.whole.label && whole.start <= start && end <= whole.end
    this.whole = whole
    this.ticked = undefined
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
    const { BasicTicker, FixedTicker, LogTicker } = Bokeh.Models
    const { ticks, named, log } = this.whole
    const fixed = Boolean(ticks) && (named || !this.zoomed)
    if (fixed === this.ticked) return
    this.ticked = fixed
    const free = log ? LogTicker : BasicTicker
    this.axis.setv({
      ticker: fixed ? new FixedTicker({ ticks: ticks.map(([at]) => at) }) : new free(),
      major_label_overrides: new Map(fixed ? ticks : []),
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
