// Elements are built here and nowhere else. Text is only ever appended as text, so no word can become markup.

const SVG_TAGS = new Set(["svg", "circle", "line", "polyline", "text", "title"]);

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
  node.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null && child !== ""));
  return node;
}

export const option = (value, label = value) => element("option", { value }, label);

export const button = (classes, label, click) => element(`button.${classes}`, { type: "button", click }, label);

export const tag = (kind, label = kind, title = null) => element(`span.tag.${kind}`, { title }, label);

export const cell = (...content) => element("td", {}, content);

export const numberCell = (...content) => element("td.number", {}, content);

export const errorText = (error) => element("p.error", { role: "alert" }, error.message);

export const linesOf = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

const latest = new WeakMap();

// Empty a node, and drop any answer that is still on its way there.
export function clear(node) {
  latest.delete(node);
  node.ariaBusy = null;
  fill(node);
}

// Fill a node with what `produce` gives, or with its error. A slow answer never replaces a newer one.
export async function showIn(node, produce, describe = errorText) {
  const turn = {};
  latest.set(node, turn);
  node.ariaBusy = "true";
  const content = await (async () => produce())().catch(describe);
  if (latest.get(node) !== turn) return;
  const hadFocus = node.contains(document.activeElement);
  node.ariaBusy = null;
  fill(node, content);
  if (hadFocus) Object.assign(node, { tabIndex: -1 }).focus({ preventScroll: true });
}

// On a phone, an answer is often below the fold.
export function reveal(node) {
  const { top, bottom, height } = node.getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) node.scrollIntoView({ block: height > innerHeight ? "start" : "nearest" });
}

export async function answerIn(node, produce, describe) {
  await showIn(node, produce, describe);
  reveal(node);
}

export const confirmed = (label, question, status, act) => button("quiet", label, () => confirm(question) && answerIn(status, act));

// A long list, a part at a time.
export function inParts(container, items, render, size = 50) {
  const more = button("link.action", "", () => showMore());
  function showMore() {
    container.append(...items.slice(container.children.length).slice(0, size).map(render));
    const left = items.length - container.children.length;
    fill(more, `Show more (${left.toLocaleString()} left)`).hidden = left === 0;
  }
  showMore();
  return [container, more];
}

export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle(Object.fromEntries(new FormData(form)), event.submitter);
  });
}
