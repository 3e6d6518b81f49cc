// Elements are only ever built, never parsed, so that text stays text.

/** `h("p.faint", {title: "x", onclick}, "text", child)`. Children that are false, null or "" are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  if (classes.length) node.className = classes.join(" ");
  for (const [name, value] of Object.entries(rest[0]?.constructor === Object ? rest.shift() : {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, rest);
}

export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

export function button(text, role, onclick, attributes = {}) {
  return h(role ? `button.${role}` : "button", { type: "button", onclick, ...attributes }, text);
}

/** Unchanged text is left alone, or a screen reader would say it again. */
export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Keeps one child for each [key, value], in order, without disturbing those that stay. `make` gives {node, update?}. */
export function keyed(parent, make) {
  const parts = new Map();
  return (entries, ...more) => {
    const wanted = new Map(entries);
    for (const [key, part] of parts) {
      if (wanted.has(key)) continue;
      part.node.remove();
      parts.delete(key);
    }
    [...wanted].forEach(([key, value], index) => {
      if (!parts.has(key)) parts.set(key, make(value, ...more));
      const { node, update } = parts.get(key);
      if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
      update?.(value, ...more);
    });
    return parts;
  };
}

/** Runs `action` only when its arguments differ from the last call's. */
export function onChange(action) {
  let last;
  return (...values) => {
    const now = JSON.stringify(values);
    if (now === last) return;
    last = now;
    action(...values);
  };
}
