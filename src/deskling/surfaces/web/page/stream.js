// Keeps the scene the same as the hub's, and reconnects.
import { fetcher, key, localised } from "./hub.js";

const FIRST_WAIT = 250;
const LONGEST_WAIT = 5000;
// A dead link may stay open for minutes. A live one brings a message every 10 s.
const LONGEST_SILENCE = 25_000;
const PATIENCE = 8000;

/** Calls `show(scene)` on each change, and `lost("down" | "out")` when there is no scene to trust. */
export function follow(show, lost) {
  let socket, scene, timer, heard;
  let wait = FIRST_WAIT;

  function later(action, delay) {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  }

  function listen() {
    heard = Date.now();
    later(drop, LONGEST_SILENCE);
  }

  function tellIfShowing() {
    if (socket?.readyState !== WebSocket.OPEN) return;
    socket.send(JSON.stringify({ type: "Showing", showing: !document.hidden }));
  }

  function receive(event) {
    listen();
    const { type, ...told } = JSON.parse(event.data);
    if (type === "snapshot") {
      scene = told;
      wait = FIRST_WAIT;
    } else if (type === "changes" && Object.keys(told).length) {
      scene.outline = told.outline ?? scene.outline;
      for (const part of ["sessions", "requests", "pets"]) {
        for (const [id, view] of Object.entries(told[part] ?? {})) {
          if (view) scene[part][id] = view;
          else delete scene[part][id];
        }
      }
    } else return;
    show(scene);
  }

  function drop() {
    socket.onmessage = socket.onclose = null;
    socket.close();
    socket = null;
    lost("down");
    later(connect, wait);
  }

  async function connect() {
    // Timers stand still while a phone sleeps, and the date does not.
    if (socket) return Date.now() - heard > LONGEST_SILENCE && drop();
    const used = key();
    const asking = used && fetcher("/v1/page/key", { signal: AbortSignal.timeout(PATIENCE) });
    const status = used ? await asking.then((reply) => reply.status, () => 0) : 401;
    if (socket) return;
    if (used !== key()) return connect();
    wait = Math.min(wait * 2, LONGEST_WAIT);
    if (status === 401 || status === 403) return lost("out");
    if (status !== 200) {
      lost("down");
      return later(connect, wait);
    }
    socket = new WebSocket(location.origin.replace("http", "ws") + localised("/v1/stream"), ["deskling", `key.${used}`]);
    Object.assign(socket, { onopen: tellIfShowing, onmessage: receive, onclose: drop });
    listen();
  }

  document.addEventListener("visibilitychange", () => {
    tellIfShowing();
    if (!document.hidden) connect();
  });
  addEventListener("offline", () => socket && drop());
  for (const event of ["online", "focus", "storage"]) addEventListener(event, connect);
  connect();
  return connect;
}
