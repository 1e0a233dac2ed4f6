import { element } from "./dom.js";
import { plainly } from "./wording.js";

const NO_ANSWER = "The server is not answering. Check that it is running, and try again.";

export const key = {
  get: () => sessionStorage.getItem("key"),
  set(value) {
    // A header cannot carry anything else.
    const odd = value.match(/[^!-~]/u);
    if (odd) throw new Error(`A key has only plain letters, digits and signs, and this has “${odd[0]}”. Copy it again, with no quotation marks.`);
    sessionStorage.setItem("key", value);
  },
};

const authorization = () => (key.get() ? { Authorization: `Bearer ${key.get()}` } : {});

export function address(path, query = {}) {
  const url = new URL(path, location.href);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) url.searchParams.append(name, value);
  }
  return url.href;
}

function refusal(status, problem) {
  const detail = status === 401 ? "The server does not know that key." : (problem?.detail ?? `The server answered ${status}.`);
  return Object.assign(new Error(plainly(detail)), { status, suggestions: problem?.suggestions, detail });
}

const lost = () => Promise.reject(new Error(NO_ANSWER));

async function send(path, { query, json, method = json ? "POST" : "GET", headers } = {}) {
  const type = json ? { "Content-Type": "application/json" } : {};
  const request = { method, headers: { ...authorization(), ...type, ...headers }, body: JSON.stringify(json) };
  const response = await fetch(address(path, query), request).catch(lost);
  if (response.ok) return response;
  throw refusal(response.status, await response.json().catch(() => null));
}

export async function api(path, request) {
  const response = await send(path, request);
  return response.status === 204 ? null : response.json().catch(lost);
}

export async function allOf(path, query = {}, most = Infinity) {
  const items = [];
  for (let page = {}; page.next !== null && items.length < most; items.push(...page.items)) {
    const limit = Math.min(most - items.length, 500);
    page = await api(path, { query: { ...query, limit, ...(page.next && { cursor: page.next }) } });
  }
  return items;
}

// Unlike fetch, XMLHttpRequest tells how much has been sent.
export const upload = (file, kind, onProgress) =>
  new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.open("POST", address("files", { name: file.name, kind }));
    for (const header of Object.entries(authorization())) request.setRequestHeader(...header);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onerror = () => reject(new Error(NO_ANSWER));
    request.onload = () => (request.status === 201 ? resolve(request.response) : reject(refusal(request.status, request.response)));
    request.send(file);
  });

// A plain link could neither carry a key nor say that it failed.
export async function download(path, request, fallbackName) {
  const response = await send(path, request);
  const name = response.headers.get("Content-Disposition")?.match(/"(.+)"/)[1] ?? fallbackName;
  const content = await response.blob().catch(() => Promise.reject(new Error("The download was cut off. Try again.")));
  const href = URL.createObjectURL(content);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return `Saved ${name}.`;
}

export function curl(path, query) {
  const header = key.get() ? ' -H "Authorization: Bearer $TAXOFIT_KEY"' : "";
  return `curl${header} '${address(path, query).replaceAll("'", "%27")}'`;
}
