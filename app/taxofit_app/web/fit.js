import { allOf, api, upload } from "./api.js";
import { answerIn, confirmed, element, fill, find, onSubmit, option, reveal } from "./dom.js";
import { nameSources, refreshJobs } from "./jobs.js";
import { chosenLexicons, listLexicons, tick, ticked } from "./lexicons.js";
import { checkedAlias, plainly, when } from "./wording.js";

const HUB = "hf:";
const DOUBLE_CLICK_MILLISECONDS = 2000;
const form = find("#job-form");
const status = form.querySelector("output");
const { embeddings, method, language, words, sentences } = form.elements;
let server; // what it offers
let files = [];
let submitted = {};

const languageCode = () => language.value.trim().toLowerCase().split("-")[0] || "en";
const defaultLexicon = () => Object.entries(server.catalogue.lexicons).find(([, entry]) => entry.default && entry.language === languageCode())?.[0];
const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${Math.round(bytes / 1e6)} MB`);

// Oldest first. A file that was uploaded again stands for its earlier copies.
const uploadsOf = (kind) => [...new Map(files.toReversed().filter((file) => (file.kind ?? kind) === kind).map((file) => [file.name, file])).values()];

function offer(select, first, kind) {
  const chosen = select.value;
  fill(select, first, uploadsOf(kind).map(({ source, name }) => option(source, name)));
  if ([...select.options].some(({ value }) => value === chosen)) select.value = chosen;
}

function listSources() {
  const { vectors, lexicons } = server.catalogue;
  offer(embeddings, [option(HUB, "A transformer from Hugging Face"), Object.entries(vectors).map(([name, { bytes }]) => option(name, `${name} (${size(bytes)})`))], "vectors");
  offer(words, option("", "the lexicons' words"), "text");
  offer(sentences, option("", "none"), "text");
  for (const field of form.querySelectorAll("#hub, [data-hub-only]")) field.hidden = embeddings.value !== HUB;
  const named = Object.entries(lexicons).filter(([, entry]) => entry.language === languageCode());
  const own = uploadsOf("lexicon").filter(({ source }) => source !== embeddings.value);
  listLexicons([...named.map(([name, { credit }]) => ({ source: name, name, credit })), ...own], server.formats);
}

function uploadItem({ id, name, bytes, created }) {
  const remove = confirmed("Delete", `Delete the upload ${name}? Models that were fitted from it stay.`, find("#uploads output"), async () => {
    await api(`files/${id}`, { method: "DELETE" });
    await refreshFiles();
    return `Deleted ${name}.`;
  });
  return element("li.row.spread", {}, element("div.grow", {}, name, element("div", {}, element("small", {}, `${size(bytes)} · ${when(created)}`))), remove);
}

async function refreshFiles() {
  files = await allOf("files");
  nameSources(files);
  listSources();
  fill(find("#uploads div"), files.length ? element("ul.items", {}, files.map(uploadItem)) : element("p", {}, "None."));
}

// Fields come from the method's own schema. One that is left blank keeps the server's default.
function listParameters() {
  const { description, properties } = server.methods[method.value];
  fill(find("#about-method"), plainly(description.split("\n")[0]));
  const fields = Object.entries(properties).map(([name, schema]) => {
    const [usual, choices] = [String(schema.default), schema.type === "boolean" ? ["true", "false"] : schema.enum];
    const input = choices
      ? element("select", { "data-name": name }, option("", usual), choices.filter((choice) => choice !== usual).map((choice) => option(choice)))
      : element("input", { "data-name": name, placeholder: usual, inputmode: "decimal" });
    return element("label", { title: schema.description }, name, input);
  });
  fill(find("#params"), fields);
}

function parameters() {
  const filled = [...form.querySelectorAll("[data-name]")].filter((input) => input.value.trim());
  return Object.fromEntries(filled.map(({ dataset, value }) => [dataset.name, { true: true, false: false }[value] ?? value.trim().replace(",", ".")]));
}

function onUpload(kind, choose) {
  const input = find(`#upload-${kind}`);
  input.addEventListener("change", async () => {
    const [file] = input.files;
    if (!file) return;
    const bar = element("progress", { value: 0, "aria-label": `Uploading ${file.name}` });
    const starters = [...form.querySelectorAll("button")];
    input.after(bar);
    for (const starter of starters) starter.disabled = true;
    await answerIn(status, async () => {
      if (!file.size) throw new Error(`${file.name} is empty.`);
      const replaces = uploadsOf(kind).some(({ name }) => name === file.name);
      const { source } = await upload(file, kind, (share) => (bar.value = share));
      await refreshFiles();
      choose(source);
      listSources();
      return `Uploaded ${file.name}${replaces ? ", in place of the earlier copy" : ""}.`;
    });
    for (const starter of starters) starter.disabled = false;
    bar.remove();
    input.value = "";
  });
}

function spec(fields, isDry) {
  const isHub = fields.embeddings === HUB;
  return {
    embeddings: isHub ? HUB + fields.hub.trim().replace(/^hf:|^https:\/\/huggingface\.co\//, "") : fields.embeddings,
    // The default alone is left unsaid, so that the server checks that the vectors are in its language.
    lexicons: ticked().join() === defaultLexicon() ? null : chosenLexicons(),
    language: fields.language.trim() || "en",
    member: fields.member.trim() || null,
    max_words: fields.max_words || null,
    words: (isHub && fields.words) || null,
    sentences: (isHub && fields.sentences) || null,
    method: fields.method,
    params: parameters(),
    alias: fields.alias.trim() ? checkedAlias(fields.alias) : null,
    dry_run: isDry,
  };
}

onUpload("vectors", (source) => (embeddings.value = source));
onUpload("lexicon", tick);
onUpload("text", (source) => ((method.value === "df-encoder" ? sentences : words).value = source));
embeddings.addEventListener("change", listSources);
language.addEventListener("input", () => {
  listSources();
  tick(defaultLexicon());
});
method.addEventListener("change", listParameters);
onSubmit(form, (fields, submitter) =>
  answerIn(status, async () => {
    const json = spec(fields, submitter?.name === "dry");
    const [text, time] = [JSON.stringify(json), Date.now()];
    if (text !== submitted.text || time > submitted.time + DOUBLE_CLICK_MILLISECONDS) submitted = { text, time, key: `${time}-${Math.random()}` };
    await api("jobs", { json, headers: { "Idempotency-Key": submitted.key } });
    await refreshJobs();
    requestAnimationFrame(() => reveal(find("#jobs .card")));
  }),
);

export async function showFitting() {
  if (!server) {
    const [methods, catalogue, { components }] = await Promise.all(["methods", "catalogue", "openapi.json"].map((path) => api(path)));
    server = { methods, catalogue, formats: components.schemas.LexiconFile.properties.format.anyOf[0].enum };
    fill(method, Object.keys(methods).map((name) => option(name)));
    fill(find("#languages"), [...new Set(Object.values(catalogue.lexicons).map((entry) => entry.language))].map((code) => option(code)));
    listParameters();
    listSources();
    tick(defaultLexicon());
  }
  await refreshFiles();
  await refreshJobs();
}
