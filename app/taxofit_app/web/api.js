import { element } from "./dom.js";

export const key = {
  get: () => sessionStorage.getItem("key"),
  set: (value) => sessionStorage.setItem("key", value),
};

export function address(path, query = {}) {
  const url = new URL(path, location.href);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) url.searchParams.append(name, value);
  }
  return url.href;
}

async function send(path, { method = "GET", query, json, body } = {}) {
  const headers = {};
  if (key.get()) headers.Authorization = `Bearer ${key.get()}`;
  if (json) headers["Content-Type"] = "application/json";
  const response = await fetch(address(path, query), { method, headers, body: json ? JSON.stringify(json) : body }).catch(() => {
    throw new Error("The server is not answering. Is `taxofit serve` still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  throw Object.assign(new Error(problem.detail), { status: response.status });
}

export async function api(path, request) {
  const response = await send(path, request);
  return response.status === 204 ? null : response.json();
}

export async function allOf(path) {
  const items = [];
  for (let page = {}; page.next !== null; items.push(...page.items)) {
    page = await api(path, { query: page.next ? { cursor: page.next } : {} });
  }
  return items;
}

// A plain link streams to disk, but cannot carry a key.
export async function download(path, query, fallbackName) {
  let href = address(path, query);
  let name = fallbackName ?? "";
  if (key.get()) {
    const response = await send(path, { query });
    name = response.headers.get("Content-Disposition")?.match(/"(.+)"/)[1] ?? name;
    href = URL.createObjectURL(await response.blob());
  }
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function curl(path, query) {
  const authorization = key.get() ? ' -H "Authorization: Bearer $TAXOFIT_KEY"' : "";
  return `curl${authorization} '${address(path, query).replaceAll("'", "%27")}'`;
}
