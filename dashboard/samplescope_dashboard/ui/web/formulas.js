// A browser's own MathML needs a maths font for roots and large signs, which many phones lack.
// MathJax draws each formula as outlines instead. Bokeh serves it, and it is fetched when needed.

let mathjax

function loadMathJax() {
  const bokeh = document.querySelector("script[src*='/bokeh.']")
  const script = document.createElement("script")
  script.src = bokeh.src.replace("/bokeh.", "/bokeh-mathjax.")
  return new Promise((resolve, reject) => {
    script.onload = () => resolve(Bokeh.require("models/text/mathjax/index"))
    script.onerror = reject
    document.head.append(script)
  })
}

function drawFormulas(el) {
  for (const math of el.querySelectorAll("math")) {
    ;(mathjax ??= loadMathJax()).then(({ mathml2svg }) => {
      const picture = mathml2svg(new XMLSerializer().serializeToString(math)).firstElementChild
      const formula = document.createElement("span")
      picture.ariaHidden = true
      formula.className = `formula ${math.getAttribute("display")}`
      math.replaceWith(formula)
      formula.append(picture, math) // the MathML stays, unseen, for screen readers
    })
  }
}
