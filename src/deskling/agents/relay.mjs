// Reaches Deskling through its relay. Nothing here throws, prints or keeps the agent waiting.
import { spawn } from "node:child_process"

const MOST_QUEUED = 200
let queue = Promise.resolve()
let queued = 0

function relay(body, signal) {
  return new Promise((resolve) => {
    const child = spawn(RELAY[0], RELAY.slice(1), { stdio: ["pipe", "pipe", "ignore"], windowsHide: true })
    const chunks = []
    signal?.addEventListener("abort", () => child.kill(), { once: true })
    child.on("error", () => resolve(""))
    child.on("close", (code) => resolve(code === 0 ? Buffer.concat(chunks).toString() : ""))
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", () => {})
    child.stdin.end(body)
  }).catch(() => "")
}

function encoded(payload) {
  try {
    return JSON.stringify(payload)
  } catch {
    return ""
  }
}

// Events arrive in the order in which they are sent. Resolves once this one has gone.
// Aborting drops it if it still waits, so that a hung hub can't hold up the agent's exit.
function send(payload, signal) {
  const body = encoded(payload)
  if (!body || queued >= MOST_QUEUED) return queue
  queued += 1
  return (queue = queue.then(() => signal?.aborted || relay(body)).then(() => void (queued -= 1)))
}

// Resolves to the user's decision, or to null for none. Aborting takes the request down.
async function ask(payload, signal) {
  const body = encoded(payload)
  await queue
  try {
    return !body || signal?.aborted ? null : JSON.parse(await relay(body, signal))
  } catch {
    return null
  }
}
