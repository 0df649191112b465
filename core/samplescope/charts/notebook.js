// Gives a notebook's page the scripts of Bokeh and Panel, unless it has them,
// and resolves when the output with this id can be drawn.
async function prepareOutput({ version, scripts, panelCdn, style }, connectToKernel, output) {
  const config = document.getElementById("jupyter-config-data")
  const server = config ? JSON.parse(config.textContent).baseUrl : document.body.dataset.baseUrl
  const add = (tag, properties) => document.head.appendChild(Object.assign(document.createElement(tag), properties))
  const pause = () => new Promise((resume) => setTimeout(resume, 150))
  const ready = () => window.Bokeh?.version === version && Bokeh.Panel && window.importShim

  // The server may have another release than the kernel, or none. The hash tells.
  const find = async ({ local, cdn, integrity }) => {
    if (!server) return cdn
    const url = `${server}${local}?v=${encodeURIComponent(integrity)}`
    return fetch(url, { integrity }).then(({ ok }) => (ok ? url : cdn), () => cdn)
  }
  const run = (src) =>
    new Promise((onload, fail) => {
      add("script", { async: false, src, onload, onerror: () => fail(new Error(`Could not load ${src}`)) })
    })

  // The user's own pn.extension() takes turns by this flag, and looks at it every 100 ms.
  const giveWay = async () => {
    do await pause()
    while (window._bokeh_is_initializing && Date.now() < window._bokeh_timeout)
  }
  const load = async (sources) => {
    await giveWay()
    if (ready()) return
    Object.assign(window, { _bokeh_is_initializing: true, _bokeh_timeout: Date.now() + 60_000 })
    if (window.Bokeh?.version !== version) window.Bokeh = undefined
    await Promise.all(sources.map(run)).finally(() => (window._bokeh_is_initializing = false))
    await giveWay()
  }
  const prepare = async () => {
    const sources = await (page.sources[scripts.at(-1).integrity] ??= Promise.all(scripts.map(find)))
    // Twice, since an extension that began meanwhile discards Bokeh, and offline gets no other.
    for (let tries = 0; tries < 2 && !ready(); tries++) await load(sources)
    if (!window.PyViz?.comm_manager) connectToKernel()
    page.style ??= add("style", { textContent: style })
    return sources.at(-1).startsWith(panelCdn) ? panelCdn : `${server}panel_dist/`
  }

  window.esmsInitOptions ??= { shimMode: true } // leaves the page's own modules alone
  const page = (window.samplescopeLoader ??= { sources: {}, turn: Promise.resolve() })
  const dist = await (page.turn = page.turn.then(prepare, prepare))

  // JupyterLab shows saved outputs before it finds their kernel, and what they send until then is lost.
  const lacksKernel = () => PyViz.kernels[output]?.connectToComm("hv-extension-comm").active === false
  const deadline = Date.now() + 10_000 // a notebook may have no kernel at all
  while (lacksKernel() && Date.now() < deadline) await pause()
  return dist
}
