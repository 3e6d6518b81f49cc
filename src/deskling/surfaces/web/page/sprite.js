import "../pet/sprite.js";
import { h } from "./dom.js";
import { fetcher } from "./hub.js";

export const sprite = () => Object.assign(h("deskling-sprite", { "aria-hidden": "true" }), { fetcher });
