// A host page's one link to the hub. It holds no token: the host's server passes requests on, and adds one.
const BASE = new URL("../..", import.meta.url).href.replace(/\/$/, "")
const FIRST_WAIT = 250
const LONGEST_WAIT = 10_000
const SILENCE = 12_000 // the hub speaks every 5 s
// A browser opens six connections to a host at most, and a picture may take seconds to bake.
const LANES = 2

const followers = new Set()
let socket = null
let latest = null
let timer
let wait = FIRST_WAIT

function later(act, delay) {
  clearTimeout(timer)
  timer = setTimeout(act, delay)
}

function tell(glimpse) {
  latest = glimpse
  for (const show of followers) show(glimpse)
}

function close() {
  clearTimeout(timer)
  if (socket) socket.onmessage = socket.onclose = null
  socket?.close()
  socket = null
  tell(null)
}

function lose() {
  close()
  later(open, wait)
  wait = Math.min(wait * 2, LONGEST_WAIT)
}

function open() {
  if (socket || !followers.size || document.hidden) return
  const query = new URLSearchParams({ lang: navigator.languages.join(",") })
  socket = new WebSocket(`${BASE.replace("http", "ws")}/v1/overlay/stream?${query}`)
  let last
  socket.onclose = lose
  socket.onmessage = ({ data }) => {
    wait = FIRST_WAIT
    later(lose, SILENCE)
    if (data !== last) tell(JSON.parse((last = data)))
  }
  later(lose, SILENCE)
}

document.addEventListener("visibilitychange", () => (document.hidden ? close() : open()))

// Calls `show` with each glimpse, and with null while there is none to trust, until `signal` aborts.
export function follow(show, signal) {
  followers.add(show)
  signal.addEventListener("abort", () => {
    followers.delete(show)
    show(null)
    if (!followers.size) close()
  })
  show(latest)
  open()
}

export const touch = (how) => latest && socket.send(how)

const queue = []
let busy = 0

export async function fetcher(path) {
  if (busy < LANES) busy += 1
  else await new Promise((resolve) => queue.push(resolve))
  try {
    if (!latest) throw new Error("The hub is out of reach.")
    return await fetch(BASE + path)
  } finally {
    if (queue.length) queue.pop()() // the newest is the one on show
    else busy -= 1
  }
}
