// Talking with the buddy.
import { button, fill, h, onChange, write } from "./dom.js";
import { call } from "./hub.js";
import { speak } from "./voice.js";
import { asked, tr } from "./words.js";

const LONGEST_SPOKEN = 300;
let draft = ""; // it outlasts a change of language

export function chat() {
  let settings, busy;
  const input = h("input", { id: "chat-input", autocomplete: "off", enterkeyhint: "send", oninput: () => (draft = input.value) });
  input.value = draft;
  const log = h(".log", { role: "log", tabindex: 0, "aria-label": tr("Chat history") });
  const [problem, consent, destination] = [h("p.alarm", { role: "alert" }), h(".consent"), h("span.faint")];
  const history = h(".history", { hidden: true }, log, h(".foot", destination,
    button(tr("Clear history"), "quiet", () => call("DELETE", "/v1/chat").then(() => fill(log)).catch(fail)),
    button(tr("Close"), "quiet", () => open(false))));
  const opener = button(tr("History"), "quiet", () => open(history.hidden), { "aria-expanded": "false" });
  const form = h("form", { onsubmit: (event) => (event.preventDefault(), ask()) }, input, h("button.primary", tr("Send")), opener);
  const node = h(".chat", form, problem, consent, history);

  const fail = (error) => write(problem, error.message);
  const line = ({ role, text }) =>
    h(role === "user" ? "p.mine" : "p.theirs", { dir: "auto" }, h("span.unseen", role === "user" ? tr("You:") : tr("Your buddy:"), " "), text);

  function add(...lines) {
    log.append(...lines);
    log.scrollTop = log.scrollHeight;
  }

  async function open(wanted) {
    history.hidden = !wanted;
    opener.ariaExpanded = `${wanted}`;
    if (!wanted) return;
    const told = await call("GET", "/v1/chat").catch(fail);
    if (!told) return;
    write(destination, told.destination ? tr("Answers come from {destination}.", told) : tr("No model: nothing leaves this computer."));
    fill(log);
    // Under privacy, earlier talk stays off a shared screen.
    if (!settings.privacy) add(...told.messages.map(line));
  }

  function askConsent({ error, destination }) {
    const answer = (agreed) => () => {
      fill(consent);
      input.focus();
      if (agreed) ask(destination);
    };
    const no = button(tr("Not now"), "", answer(false));
    fill(consent, h(".ask", { role: "alertdialog", "aria-labelledby": "consent" }, h("p", { id: "consent" }, error), h(".choices", no, button(tr("Yes, send it"), "primary", answer(true)))));
    no.focus();
  }

  async function ask(agree) {
    const text = input.value.trim();
    if (!text || busy) return;
    busy = input.readOnly = true;
    write(problem, "");
    fill(consent);
    if (history.hidden) await open(true);
    const pending = [line({ role: "user", text }), h("p.theirs.pending", { "aria-label": tr("Thinking…") }, "…")];
    add(...pending);
    try {
      const { reply } = await call("POST", "/v1/chat", { text, lang: asked, agree });
      draft = input.value = "";
      pending[1].remove();
      add(line({ role: "pet", text: reply }));
      speak({ text: [...reply].slice(0, LONGEST_SPOKEN).join(""), mood: "talk", pet: "buddy" }, settings);
    } catch (error) {
      pending.forEach((part) => part.remove());
      if (error.status === 428) askConsent(error.told);
      else fail(error);
    }
    busy = input.readOnly = false;
  }

  const closeOnChange = onChange(() => open(false));

  function update({ outline }) {
    settings = outline.settings;
    node.hidden = settings.chat_input === "off";
    node.dataset.input = settings.chat_input;
    const { name } = outline.hatched ?? {};
    input.ariaLabel = input.placeholder = name ? tr("Say something to {name}", { name }) : tr("Say something to your buddy");
    closeOnChange(settings.privacy, settings.chat, settings.chat_url, settings.chat_agent);
  }

  return { node, update };
}
