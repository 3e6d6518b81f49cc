// Who needs the user: requests, then unread results, then everyone else.
import { card, heading } from "./card.js";
import { h, keyed, write } from "./dom.js";
import { announce } from "./notices.js";
import { session } from "./sessions.js";
import { tr } from "./words.js";

let listening; // the queue before a change of language must stop watching the page

export function queue() {
  let scene, layout;
  let shown = new Map();
  let known = new Set();
  let finished;
  const revealed = new Set();
  const [asking, results, others] = [h(".stack"), h(".stack"), h(".stack")];
  const veiled = ({ id }) => scene.outline.settings.privacy && !revealed.has(id);
  const cards = keyed(asking, (request) => card(request, veiled(request), () => {
    revealed.add(request.id);
    update(scene);
    document.getElementById(`request-${request.id}`).focus();
  }));
  const [unread, rest] = [keyed(results, session), keyed(others, session)];
  const title = h("h2", { tabindex: -1 }, tr("Waiting for you"));
  const calm = h("p.calm");
  const more = h("section", h("h2", tr("Meanwhile")), others);
  const node = h(".queue", h("section", title, calm, asking, results), more);

  const disarm = () => shown.forEach(({ safety }) => safety.disarm());
  const notice = () => shown.forEach(({ safety }) => safety.moved());
  listening?.abort();
  listening = new AbortController();
  for (const type of ["visibilitychange", "uncovered"]) document.addEventListener(type, disarm, { signal: listening.signal });
  const sizes = new ResizeObserver(notice);
  sizes.observe(document.body);
  listening.signal.onabort = () => sizes.disconnect();

  function update(latest) {
    scene = latest;
    if (!scene.outline.settings.privacy) revealed.clear();
    const requests = Object.values(scene.requests).sort((a, b) => a.opened - b.opened);
    const scrolled = scrollY;
    const hadFocus = node.contains(document.activeElement);
    shown = cards(requests.map((r) => [JSON.stringify([r.id, r.label, r.answerable, r.card, r.warnings, veiled(r)]), r]));
    for (const r of requests) if (!known.has(r.id) && !scene.outline.settings.do_not_disturb) announce(`${r.label}: ${heading(r)}`);
    known = new Set(requests.map(({ id }) => id));

    const busy = new Set(requests.map(({ key }) => key));
    const waiting = scene.outline.queue.filter((key) => !busy.has(key));
    const news = finished && !scene.outline.settings.do_not_disturb ? waiting.filter((key) => !finished.includes(key)) : [];
    for (const { label, status } of news.map((key) => scene.sessions[key])) announce(tr("{name}: {status}", { name: label, status }));
    finished = waiting;
    unread(waiting.map((key) => [key, scene.sessions[key]]));
    more.hidden = !rest(Object.entries(scene.sessions).filter(([key]) => !busy.has(key) && !waiting.includes(key))).size;
    write(calm, Object.keys(scene.sessions).length ? tr("Nobody is waiting for you.") : tr("Sessions appear here as they start."));
    calm.hidden = requests.length + waiting.length > 0;
    // Never onto the next card's buttons, where a repeated key would answer it unread.
    if (hadFocus && !node.contains(document.activeElement)) title.focus({ preventScroll: true });

    // When something leaves, the page may scroll by itself and bring a card under the pointer.
    const ids = [...known].join();
    if (ids !== layout || scrollY !== scrolled) disarm();
    layout = ids;
    notice();
  }

  return { node, update, lost: notice };
}
