// Keeps a chart's labels from printing over each other or over its lines, which depends on its size in pixels.

const ATTEMPTS = [1, 0.88, 0.76].flatMap((share) => [[share, true], [share, false]])
const DOT = 6 // the room around a labelled point
const ruler = document.createElement("canvas").getContext("2d")

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom

// Whether a line, given as its points, runs through an area.
function strikes(line, area) {
  const corners = [area.left, area.right].flatMap((x) => [[x, area.top], [x, area.bottom]])
  return line.slice(1).some(([x, y], i) => {
    const [x0, y0] = line[i]
    const span = { left: Math.min(x, x0), right: Math.max(x, x0), top: Math.min(y, y0), bottom: Math.max(y, y0) }
    const side = ([across, down]) => (x - x0) * (down - y0) > (y - y0) * (across - x0)
    return overlap(span, area) && corners.some(side) && !corners.every(side)
  })
}

// Where a label's centre may go, best first: as asked, on the other sides of its point, further out.
function placesFor({ dx, dy, align, width }, size) {
  const across = dx + { left: width / 2, center: 0, right: -width / 2 }[align]
  if (!dx && !dy) return [[across, 0]]
  const beside = width / 2 + DOT + 2
  const further = dy + Math.sign(dy) * size * 1.15
  return [[across, dy], [across, -dy], [-across, dy], [-across, -dy], [beside, 0], [-beside, 0], [across, further]]
}

// Returns each label's offset and whether a line strikes it, or null where it finds no room.
function arrange(labels, size, font, frame, avoidLines) {
  ruler.font = `${size}px ${font}`
  const around = (x, y, w, h) => ({ left: x - w, right: x + w, top: y - h, bottom: y + h })
  const points = labels.map(({ x, y }) => around(x, y, DOT / 2, DOT / 2))
  const taken = []
  return labels.map((label, index) => {
    const { x, y } = label
    if (x < -1 || x > frame.width + 1 || y < -1 || y > frame.height + 1) return { dx: 0, dy: 1e4 }
    const { width } = ruler.measureText(label.text)
    const free = []
    for (const [across, down] of placesFor({ ...label, width }, size)) {
      const centre = Math.min(Math.max(x + across, width / 2), frame.width - width / 2)
      const area = around(centre, y + down, width / 2 + 1, size / 2)
      const covers = (point, other) => other !== index && overlap(area, point)
      if (area.top < -2 || area.bottom > frame.height + 2) continue
      if (taken.some((each) => overlap(area, each)) || points.some(covers)) continue
      free.push({ dx: centre - x, dy: down, area, struck: frame.lines.some((line) => strikes(line, area)) })
    }
    const best = free.find(({ struck }) => avoidLines && !struck) ?? free[0]
    if (best) taken.push(best.area)
    return best ?? null
  })
}

// Returns the largest type size at which all labels fit, and their columns. At the smallest size
// any that still do not are left out, until the chart is zoomed. One that cannot avoid every line
// gets a backdrop.
function fitLabels(columns, toPixels, frame, fullSize, font) {
  const labels = columns.text.map((text, i) => {
    const [x, y] = toPixels(columns.x[i], columns.y[i])
    return { text, x, y, dx: columns.dx[i], dy: columns.dy[i], align: columns.align[i] }
  })
  let size, offsets
  for (const [share, avoidLines] of ATTEMPTS) {
    size = fullSize * share
    offsets = arrange(labels, size, font, frame, avoidLines)
    if (!offsets.includes(null)) break
  }
  const data = {
    ...columns,
    text: columns.text.map((text, i) => (offsets[i] ? text : "")),
    align: offsets.map(() => "center"),
    dx: offsets.map((offset) => offset?.dx ?? 0),
    dy: offsets.map((offset) => offset?.dy ?? 0),
    backdrop: offsets.map((offset) => (offset?.struck ? 1 : 0)),
  }
  return { size, data }
}
