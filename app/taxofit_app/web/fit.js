import { allOf, api } from "./api.js";
import { element, fill, find, onSubmit, option, showIn } from "./dom.js";
import { refreshJobs } from "./jobs.js";

const form = find("#job-form");
const status = form.querySelector("output");
const { embeddings, method } = form.elements;
const HUB = "hf:";
let methods;

const tickedLexicons = () => [...form.querySelectorAll("#lexicons :checked")].map((box) => box.value);

async function listSources({ vectors = embeddings.value, lexicons = tickedLexicons() } = {}) {
  const [catalogue, files] = await Promise.all([api("catalogue"), allOf("files")]);
  const uploads = files.reverse().map((file) => [file.source, file.name]);
  fill(
    embeddings,
    option(HUB, "A transformer from Hugging Face"),
    Object.entries(catalogue.vectors).map(([name, { bytes }]) => option(name, `${name} (${Math.round(bytes / 1e6)} MB)`)),
    uploads.map((upload) => option(...upload)),
  );
  embeddings.value = vectors || HUB;
  const offered = [...Object.keys(catalogue.lexicons).map((name) => [name, name]), ...uploads];
  fill(
    find("#lexicons"),
    offered
      .filter(([value]) => value !== embeddings.value)
      .map(([value, name]) => element("label.tick", {}, element("input", { type: "checkbox", value, checked: lexicons.includes(value) }), name)),
  );
  showHubField();
}

const showHubField = () => (find("#hub").hidden = embeddings.value !== HUB);

// Fields come from the method's own schema. One that is left blank keeps the server's default.
function listParameters() {
  const { description, properties } = methods[method.value];
  fill(find("#about-method"), description.split("\n")[0]);
  const fields = Object.entries(properties).map(([name, schema]) => {
    const choices = schema.type === "boolean" ? [true, false] : schema.enum;
    const input = choices
      ? element("select", { "data-name": name }, [option("", schema.default), choices.filter((choice) => choice !== schema.default).map((choice) => option(choice))])
      : element("input", { "data-name": name, placeholder: schema.default, inputmode: "decimal" });
    return element("label", { title: schema.description }, name, input);
  });
  fill(find("#params"), fields);
}

function parameters() {
  const filled = [...form.querySelectorAll("[data-name]")].filter((input) => input.value.trim());
  return Object.fromEntries(filled.map(({ dataset, value }) => [dataset.name, { true: true, false: false }[value] ?? value.trim()]));
}

function onUpload(input, choose) {
  input.addEventListener("change", async () => {
    const [file] = input.files;
    if (!file) return;
    fill(status, `Uploading ${file.name}…`);
    form.inert = true;
    await showIn(status, async () => {
      const { source } = await api("files", { method: "POST", query: { name: file.name }, body: file });
      await listSources(choose(source));
      return `Uploaded ${file.name}.`;
    });
    form.inert = false;
    input.value = "";
  });
}

onUpload(find("#upload-vectors"), (source) => ({ vectors: source }));
onUpload(find("#upload-lexicon"), (source) => ({ lexicons: [...tickedLexicons(), source] }));
embeddings.addEventListener("change", () => showIn(status, listSources));
method.addEventListener("change", listParameters);
onSubmit(form, (fields, submitter) =>
  showIn(status, async () => {
    const lexicons = tickedLexicons();
    const json = {
      embeddings: fields.embeddings === HUB ? HUB + fields.hub.trim() : fields.embeddings,
      // WordNet alone is left unsaid, so that the server checks that the vectors are English.
      lexicons: lexicons.join() === "wordnet" ? null : lexicons,
      method: fields.method,
      params: parameters(),
      alias: fields.alias.trim() || null,
      dry_run: submitter?.name === "dry",
    };
    await api("jobs", { method: "POST", json });
    await refreshJobs();
  }),
);

export async function showFitting() {
  if (!methods) {
    methods = await api("methods");
    fill(method, Object.keys(methods).map((name) => option(name)));
    listParameters();
    await listSources({ lexicons: ["wordnet"] });
  }
  await refreshJobs();
}
