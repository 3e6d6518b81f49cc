// Calls the hub with the overlay's token, which never leaves this process.
import { createHash, randomBytes } from "node:crypto"
import { readFile } from "node:fs/promises"
import { Agent, request } from "node:http"
import { connect } from "node:net"
import { join } from "node:path"

const PATIENCE = 2000 // for the proof; a hub that gives it is awake
const LONGEST_CALL = 60_000 // a clip may have to be baked

// Resolves to the hub's response, with `upgraded` if it took the socket over. Rejects if there is no hub.
export async function call(folder, signal, path, { method = "GET", headers = {}, body } = {}) {
  const read = async (name) => (await readFile(join(folder, name), "utf8")).trim()
  const [port, secret, token] = await Promise.all(["port", "hook-token", "overlay-token"].map(read))
  signal.throwIfAborted()
  const socket = connect(Number(port), "127.0.0.1").on("error", () => {})
  const end = () => socket.destroy()
  signal.addEventListener("abort", end)
  socket.on("close", () => signal.removeEventListener("abort", end))

  // Anyone may listen on a port, and what it sends runs in the page. So the hub proves itself, as it does to
  // the relay, and the call goes over that same connection or not at all.
  const agent = new Agent({ keepAlive: true, maxSockets: 1 })
  agent.createConnection = (_, done) => (socket.destroyed ? done(new Error("The hub has gone.")) : socket)
  const exchange = (options, patience, body) => {
    const timer = setTimeout(end, patience).unref()
    return new Promise((resolve, reject) =>
      request({ agent, host: "127.0.0.1", port, ...options }, resolve)
        .on("upgrade", (response, upgraded, head) => resolve(Object.assign(response, { upgraded, head })))
        .on("error", reject)
        .end(body),
    ).finally(() => clearTimeout(timer))
  }
  try {
    const challenge = randomBytes(16).toString("hex")
    const health = await exchange({ path: `/health?challenge=${challenge}` }, PATIENCE)
    health.on("error", () => {}).resume()
    const proof = createHash("blake2b512").update(`${secret} ${port} ${challenge}`).digest("hex")
    if (health.headers["deskling-proof"] !== proof) throw new Error("Something else has the hub's port.")
    const all = { connection: "close", ...headers, authorization: `Bearer ${token}` }
    return await exchange({ path, method, headers: all }, LONGEST_CALL, body)
  } catch (error) {
    end()
    throw error
  }
}
