// Users' text, shown so that nothing in it can hide. The same characters as in core/text.py.
import { h } from "./dom.js";

const DECEIVES = /((?![\n\t ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\u034f\u115f\u1160\u2800\u3164\uffa0])/u;
const MOST_MARKED = 5000; // past this many pieces, elements cost too much and plain text has to do

const spelled = (character) => `⟨U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}⟩`;

export function visible(text) {
  const pieces = text.split(DECEIVES).map((piece, index) => (index % 2 ? spelled(piece) : piece));
  if (pieces.length > MOST_MARKED) return [pieces.join("")];
  return pieces.map((piece, index) => (index % 2 ? h("mark", piece) : piece));
}

/** Neighbouring lines of one kind share an element, so that a long diff stays light. */
export function diff(text) {
  const runs = [];
  for (const line of text.split("\n")) {
    const kind = { "+": "added", "-": "removed", "@": "faint" }[line[0]] ?? "same";
    if (runs.at(-1)?.kind !== kind) runs.push({ kind, lines: [] });
    runs.at(-1).lines.push(line);
  }
  return runs.map(({ kind, lines }) => h(`span.run.${kind}`, visible(`${lines.join("\n")}\n`)));
}
