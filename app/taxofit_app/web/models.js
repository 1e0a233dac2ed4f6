import { hashOf } from "./address.js";
import { address, allOf, api, download, key } from "./api.js";
import { answerIn, button, confirmed, element, fill, find, onSubmit, option, showIn, tag } from "./dom.js";
import { scores } from "./scores.js";
import { checkedAlias, count, modelName, when } from "./wording.js";

const list = find("#model-list");
let models = [];
let compared; // ids
let benchmarks;

const aliasPath = (name) => `aliases/${encodeURIComponent(name)}`;

async function change(path, request, id) {
  await api(path, request);
  await showModels();
  (list.querySelector(`[value="${id}"]`) ?? list.querySelector("input"))?.focus({ preventScroll: true });
}

function aliasRow({ name, model, previous }, status) {
  const earlier = models.find(({ id }) => id === previous);
  return element(
    "div.row.spread",
    {},
    element("span.grow.small", {}, tag("alias", name)),
    earlier && confirmed("Roll back", `Point “${name}” back at ${modelName(earlier)}?`, status, () => change(`${aliasPath(name)}/rollback`, { method: "POST" }, model)),
    confirmed("Remove alias", `Remove the alias “${name}”? Programs that use it will get an error.`, status, () => change(aliasPath(name), { method: "DELETE" }, model)),
  );
}

function inlineForm(label, field, action, handle) {
  const form = element("form.row", {}, element("label.grow", {}, label, field), element("button.quiet", {}, action));
  onSubmit(form, handle);
  return form;
}

function modelCard(model, aliases, exportFormats) {
  const [{ id }, name, status] = [model, modelName(model), element("output")];
  const point = (alias) => change(aliasPath(alias), { method: "PUT", json: { model: id } }, id);
  const addAlias = ({ typed }) =>
    answerIn(status, () => {
      const alias = checkedAlias(typed);
      const isTaken = aliases.some((each) => each.name === alias && each.model !== id);
      return (!isTaken || confirm(`“${alias}” names another model. Move it to this one?`)) && point(alias);
    });
  const report = `models/${id}/report.html`;
  const openReport = () => (key.get() ? answerIn(status, () => download(report, {}, "report.html")) : open(address(report)) && null);
  const remove = () => (model.aliases.length ? Promise.reject(new Error("An alias still names this model. Move or remove it first.")) : change(`models/${id}`, { method: "DELETE" }));
  const tick = element("input", { type: "checkbox", value: id, checked: compared.includes(id), change: compareTicked, "aria-label": `Compare ${name}` });
  return element(
    "div.card",
    {},
    element("label.tick", {}, tick, element("b", {}, name)),
    element("p", {}, element("small", {}, `${count(model.words, "word")} · ${when(model.created)} · ${id}`)),
    element(
      "div.row",
      {},
      element("a.button", { href: hashOf({ view: "explore", model: id }) }, "Explore"),
      button("quiet", "Report", openReport),
      !model.aliases.includes("default") && confirmed("Make default", `Send every question that names no model to ${name}?`, status, () => point("default")),
      confirmed("Delete", `Delete ${name} for good?`, status, remove),
    ),
    aliases.filter((alias) => alias.model === id).toReversed().map((alias) => aliasRow(alias, status)),
    inlineForm("New alias", element("input", { name: "typed", required: true, autocapitalize: "none" }), "Add alias", addAlias),
    inlineForm("Format", element("select", { name: "format" }, exportFormats.map((format) => option(format))), "Download", (query) => answerIn(status, () => download(`models/${id}/export`, { query }))),
    status,
  );
}

function compareTicked() {
  compared = [...list.querySelectorAll(".tick :checked")].map((box) => box.value);
  const chosen = models.filter(({ id }) => compared.includes(id));
  showIn(find("#comparison"), () => chosen.length > 0 && scores(chosen, benchmarks));
}

export async function showModels() {
  const [listed, aliases, catalogue, { components }] = await Promise.all([allOf("models"), allOf("aliases"), api("catalogue"), api("openapi.json")]);
  [models, benchmarks] = [listed, catalogue.benchmarks];
  if (!models.some(({ id }) => compared?.includes(id))) compared = models.slice(0, 2).map(({ id }) => id);
  const cards = models.map((model) => modelCard(model, aliases, components.schemas.Export.properties.format.enum));
  fill(list, cards.length ? cards : element("p", {}, "None yet. ", element("a", { href: "#fit" }, "Start a fit"), "."));
  compareTicked();
}
