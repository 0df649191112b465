// Shows what the server sends, and repeats a press until the server has confirmed it.

const PATIENCE = 4000 // milliseconds; a phone that has slept may hold a socket that is dead
const PULSE = 20_000 // so may one that has moved to another access point, and it would miss a lesson
const problem = document.getElementById("problem")
let socket, timer, unconfirmed
let presses = 0

function say(text) {
  Object.assign(problem, { textContent: text, hidden: !text })
}

function connect() {
  if (socket) Object.assign(socket, { onmessage: null, onclose: null }).close()
  socket = new WebSocket(`${location.origin.replace("http", "ws")}${location.pathname}/socket`)
  socket.onopen = () => unconfirmed && socket.send(JSON.stringify(unconfirmed))
  socket.onmessage = ({ data }) => show(JSON.parse(data))
  socket.onclose = () => retryIn(500 + 2000 * Math.random()) // not the whole room at once
  retryIn(2 * PATIENCE)
}

function retryIn(wait) {
  clearTimeout(timer)
  timer = setTimeout(() => {
    say(document.querySelector("[aria-busy]") ? "Not sent yet. Still trying…" : "The class cannot be reached. Still trying…")
    connect()
  }, wait)
}

function show({ sections = {}, confirmed, error = "" }) {
  if (confirmed === unconfirmed?.press) unconfirmed = undefined
  if (!unconfirmed) {
    clearTimeout(timer)
    for (const button of document.querySelectorAll("[aria-busy]")) button.removeAttribute("aria-busy")
  }
  const focused = document.activeElement.value
  for (const [id, markup] of Object.entries(sections)) document.getElementById(id).innerHTML = markup
  for (const button of document.querySelectorAll("button")) if (button.value === focused) button.focus()
  say(error)
}

function send(message) {
  unconfirmed = { ...message, press: ++presses }
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(unconfirmed))
  retryIn(PATIENCE)
}

document.querySelector("main").onclick = ({ target }) => {
  const button = target.closest("button")
  button?.setAttribute("aria-busy", true)
  if (button) send(JSON.parse(button.value))
}
setInterval(() => unconfirmed || send({}), PULSE)
document.onvisibilitychange = () => document.hidden || connect()
addEventListener("online", connect)
connect()
