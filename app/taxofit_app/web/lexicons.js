// The list of lexicons in the form, each upload with the fields that replace a guess about it.

import { element, fill, find, option } from "./dom.js";

const list = find("#lexicons");
const rows = new Map(); // by source; they outlive a redrawing, and so keep what was ticked and typed

export const ticked = () => [...list.querySelectorAll("[data-source]:checked")].map((box) => box.dataset.source);

export function tick(source, checked = true) {
  if (rows.has(source)) rows.get(source).querySelector("[data-source]").checked = checked;
}

function readingFields(formats) {
  const choice = (label, name, values) => element("label", {}, label, element("select", { "data-field": name }, option("", "guess"), values.map((value) => option(...[value].flat()))));
  const text = (label, name, placeholder) => element("label", {}, label, element("input", { "data-field": name, placeholder, autocapitalize: "none" }));
  const fields = [
    choice("Format", "format", formats),
    choice("Relation", "relation", ["synonym", "antonym", "hypernym", "hyponym", "meronym", "holonym", "forbidden"]),
    text("Encoding", "encoding", "guess"),
    text("Columns", "columns", "1:word, 3:antonym"),
    text("File in the zip, or sheet", "member"),
    choice("Trust", "thesaurus", [["false", "fully: my own"], ["true", "weigh: a thesaurus"]]),
  ];
  return element("details", {}, element("summary", {}, "How to read it"), element("div.fields", {}, fields));
}

export function listLexicons(offered, formats) {
  for (const { source, name, credit } of offered.filter(({ source }) => !rows.has(source))) {
    const box = element("input", { type: "checkbox", "data-source": source, "aria-label": name });
    rows.set(source, element("div", {}, element("label.tick", {}, box, name, credit && element("small", {}, credit.split(";")[0])), !credit && readingFields(formats)));
  }
  fill(list, offered.map(({ source }) => rows.get(source)));
}

const PARSERS = {
  thesaurus: (value) => value === "true",
  columns: (value) => Object.fromEntries(value.split(/[,+]/).map((column) => column.split(/:(?=[^:]*$)/).map((part) => part.trim()).concat("").slice(0, 2))),
};

export const chosenLexicons = () =>
  ticked().map((source) => {
    const filled = [...rows.get(source).querySelectorAll("[data-field]")].filter(({ value }) => value.trim());
    const stated = filled.map(({ dataset: { field }, value }) => [field, (PARSERS[field] ?? String)(value.trim())]);
    return stated.length ? { source, ...Object.fromEntries(stated) } : source;
  });
