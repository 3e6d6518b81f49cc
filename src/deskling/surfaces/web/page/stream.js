// Keeps the scene the same as the hub's, and reconnects.
import { fetcher, key, localised } from "./hub.js";

const FIRST_WAIT = 250;
const LONGEST_WAIT = 5000;
// A page can't see the hub's pings, and a dead link may stay open for minutes.
const CHECK_EVERY = 20_000;
const PATIENCE = 8000;

/** Calls `show(scene)` on each change, and `lost("down" | "out")` when there is no scene to trust. */
export function follow(show, lost) {
  let socket, scene, timer;
  let wait = FIRST_WAIT;

  const status = () =>
    fetcher("/v1/page/key", { signal: AbortSignal.timeout(PATIENCE) }).then((reply) => reply.status, () => 0);

  function tellIfShowing() {
    if (socket?.readyState !== WebSocket.OPEN) return;
    socket.send(JSON.stringify({ type: "Showing", showing: !document.hidden }));
  }

  function receive(event) {
    const message = JSON.parse(event.data);
    if (message.type === "snapshot") {
      scene = message;
      wait = FIRST_WAIT;
    } else if (message.type === "changes") {
      scene.outline = message.outline ?? scene.outline;
      for (const part of ["sessions", "requests", "pets"]) {
        for (const [id, view] of Object.entries(message[part] ?? {})) {
          if (view) scene[part][id] = view;
          else delete scene[part][id];
        }
      }
    } else return;
    show(scene);
  }

  function later(action, delay) {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  }

  function drop() {
    socket.onmessage = socket.onclose = null;
    socket.close();
    socket = null;
    lost("down");
    later(check, wait);
  }

  async function check() {
    const checked = socket;
    const answer = key() ? await status() : 401;
    if (socket !== checked) return;
    if (socket) return answer === 200 ? later(check, CHECK_EVERY) : drop();
    wait = Math.min(wait * 2, LONGEST_WAIT);
    if (answer === 401) return lost("out");
    if (answer !== 200) {
      lost("down");
      return later(check, wait);
    }
    socket = new WebSocket(location.origin.replace("http", "ws") + localised("/v1/stream"), ["deskling", `key.${key()}`]);
    Object.assign(socket, { onopen: tellIfShowing, onmessage: receive, onclose: drop });
    later(check, CHECK_EVERY);
  }

  document.addEventListener("visibilitychange", () => {
    tellIfShowing();
    if (!document.hidden) check();
  });
  for (const event of ["online", "offline", "storage"]) addEventListener(event, check);
  check();
  return check;
}
