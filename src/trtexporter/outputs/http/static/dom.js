// Elements are built node by node and no markup is ever parsed, so text from a log stays text.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(node.style, value);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child instanceof Node || typeof child === "string"));
  return node;
}

/** `html("td.peak", {title}, ...children)`. Children that are neither nodes nor strings are left out. */
export function html(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const node = document.createElement(tag);
  node.classList.add(...classes);
  return fill(node, attributes, rest);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** A node loses the focus when it moves. One that is drawn anew is found again by its item's id. */
function rememberFocus(parent) {
  const focused = document.activeElement;
  const item = [...parent.children].find((child) => child.contains(focused));
  if (!item) return () => {};
  const controls = (node) => [...(node?.querySelectorAll("a, button") ?? [])];
  const position = controls(item).indexOf(focused);
  return () => {
    const same = focused.isConnected ? focused : controls(document.getElementById(item.id))[position];
    same?.focus({ preventScroll: true });
  };
}

const drawn = new WeakMap();

/** Draws only the items that changed, so that a refresh keeps the selection, the focus and what is open. */
export function drawList(parent, items, draw) {
  const stale = drawn.get(parent) ?? new Map();
  const fresh = new Map();
  for (const item of items) {
    let key = JSON.stringify(item);
    while (fresh.has(key)) key += "+";
    fresh.set(key, stale.get(key) ?? draw(item));
    stale.delete(key);
  }
  const restoreFocus = rememberFocus(parent);
  for (const node of stale.values()) node.remove();
  let next = null;
  for (const node of [...fresh.values()].reverse()) {
    if (node.parentNode !== parent || node.nextSibling !== next) parent.insertBefore(node, next);
    next = node;
  }
  restoreFocus();
  drawn.set(parent, fresh);
}

/** A mark whose shape, not only its colour, tells the state: good, bad, busy, warn or idle. */
export function mark(state, label) {
  const shapes = {
    good: "M4.8 8.3l2.2 2.2 4.2-4.7",
    bad: "M5.5 5.5l5 5m0-5l-5 5",
    busy: "M8 4.5V8l2.3 1.5",
    warn: "M8 4.7v3.8m0 2.7v.1",
    idle: "M5 8h6",
  };
  return svg(
    "svg",
    { class: `mark ${state}`, viewBox: "0 0 16 16", role: "img" },
    svg("title", {}, label),
    svg("circle", { cx: 8, cy: 8, r: 8 }),
    svg("path", { d: shapes[state] }),
  );
}
