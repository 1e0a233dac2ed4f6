// Elements are built here and nowhere else. Text is only ever appended as text, so no word can become markup.

const SVG_TAGS = new Set(["svg", "circle", "line", "polyline", "text"]);

export const find = (selector) => document.querySelector(selector);

export function element(tagAndClasses, attributes = {}, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return node;
}

export const option = (value, label = value) => element("option", { value }, label);

export const button = (classes, label, click) => element(`button.${classes}`, { type: "button", click }, label);

export const errorText = (error) => element("p.error", { role: "alert" }, error.message);

const latest = new WeakMap();

// Fill a node with what `produce` gives, or with its error. A slow answer never replaces a newer one.
export async function showIn(node, produce) {
  const turn = {};
  latest.set(node, turn);
  const content = await produce().catch(errorText);
  if (latest.get(node) === turn) fill(node, content);
}

export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle(Object.fromEntries(new FormData(form)), event.submitter);
  });
}
