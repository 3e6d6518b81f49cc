// A card's questions, each with its options and a free answer.
import { h } from "./dom.js";
import { visible } from "./text.js";
import { tr } from "./words.js";

let groups = 0;

function question({ text, options, several }, answerable, changed, entered) {
  const name = `question-${groups++}`;
  const hint = options.length ? tr("Or type your own answer") : tr("Type your answer");
  const own = h("input", { placeholder: hint, "aria-label": hint, autocomplete: "off", onkeydown: entered });
  const boxes = options.map(() => h("input", { type: several ? "checkbox" : "radio", name }));
  const node = h("fieldset", { disabled: !answerable },
    h("legend", visible(text)),
    several && h("p.faint", tr("Choose any number.")),
    options.map(({ label, description }, index) =>
      h("label.option", boxes[index], h("span", h("strong", visible(label)), description && h("small", visible(description))))),
    answerable && own);
  node.oninput = ({ target }) => {
    if (!several && target === own) boxes.forEach((box) => (box.checked = false));
    else if (!several) own.value = "";
    changed();
  };
  const value = () => [...options.filter((_, index) => boxes[index].checked).map(({ label }) => label), own.value.trim()].filter(Boolean);
  return { node, text, value };
}

export function questions(asked, ...rest) {
  const parts = asked.map((one) => question(one, ...rest));
  return {
    nodes: parts.map((part) => part.node),
    /** Null until each has an answer. */
    answers: () => (parts.every((part) => part.value().length) ? Object.fromEntries(parts.map((part) => [part.text, part.value()])) : null),
  };
}
