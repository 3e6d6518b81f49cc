// Passing words: for the eye, and for a screen reader.
import { h } from "./dom.js";

const SECONDS = 7;

function post(id, text) {
  const line = h("p", text);
  document.getElementById(id).append(line);
  setTimeout(() => line.remove(), SECONDS * 1000);
}

export const complain = (error) => post("toast", error.message);
export const announce = (text) => post("spoken", text);
