import { amend, go, hashOf, here } from "./address.js";
import { allOf, api, key } from "./api.js";
import { showConcepts } from "./concepts.js";
import { button, clear, element, errorText, fill, find, onSubmit, option, showIn } from "./dom.js";
import { showExplorer } from "./explore.js";
import { showFitting } from "./fit.js";
import { showModels } from "./models.js";
import { showRules } from "./rules.js";
import { modelName } from "./wording.js";

const OF_A_MODEL = { explore: showExplorer, concepts: showConcepts, rules: showRules };
const VIEWS = { ...OF_A_MODEL, fit: showFitting, models: showModels };
const chooser = find("#model");
let answersAreOf;

function show(part) {
  find("#key").hidden = part !== "key";
  find("#no-models").hidden = part !== "no-models";
  for (const name of Object.keys(VIEWS)) find(`#${name}-view`).hidden = name !== part;
}

function forgetAnswers(model) {
  if (model === answersAreOf) return;
  answersAreOf = model;
  for (const node of document.querySelectorAll("[data-answer]")) clear(node);
}

function markLinks(view, model) {
  for (const link of document.querySelectorAll("nav [data-view]")) {
    link.ariaCurrent = link.dataset.view === view ? "page" : null;
    link.hash = hashOf({ view: link.dataset.view, model });
  }
}

async function showOfModel(view, place, isCurrent) {
  const models = await allOf("models");
  if (!isCurrent()) return;
  const wanted = place.model ?? (models.some((each) => each.id === answersAreOf) ? answersAreOf : "default");
  const model = models.find(({ id, aliases }) => [id, ...aliases].includes(wanted)) ?? (place.model ? null : models[0]);
  fill(chooser, !model && option("", "Choose a model"), models.map((each) => option(each.id, [...each.aliases, modelName(each)].join(" · "))));
  chooser.value = model?.id ?? "";
  find("#model-field").hidden = models.length === 0;
  show(model ? view : models.length ? null : "no-models");
  if (!model) return place.model && element("p.error", { role: "alert" }, "The model in this link is no longer on the server.");
  amend({ view, model: model.id });
  markLinks(view, model.id);
  forgetAnswers(model.id);
  await VIEWS[view](model, place);
}

async function route() {
  const [hash, place] = [location.hash, here()];
  const view = Object.hasOwn(VIEWS, place.view) ? place.view : "explore";
  if (place.model) forgetAnswers(place.model);
  markLinks(view, answersAreOf);
  const needsKey = (await api("healthz")).keys === "required";
  if (hash !== location.hash) return;
  find("#change-key").hidden = !needsKey;
  if (needsKey && !key.get()) return askForKey();
  if (Object.hasOwn(OF_A_MODEL, view)) return showOfModel(view, place, () => hash === location.hash);
  find("#model-field").hidden = true;
  show(view);
  await VIEWS[view]();
}

function askForKey(error) {
  find("#model-field").hidden = true;
  show("key");
  fill(find("#key output"), error && errorText(error));
  find("#key input").select();
}

const failure = (error) => (error.status === 401 ? askForKey(error) : element("div.card", {}, errorText(error), button("quiet", "Try again", start)));
const start = () => showIn(find("#notice"), route, failure);

onSubmit(find("#key"), (fields) =>
  showIn(find("#key output"), () => {
    key.set(fields.key.trim());
    start();
  }),
);
find("#change-key").addEventListener("click", () => askForKey());
chooser.addEventListener("change", () => go({ model: chooser.value, concept: null }));
addEventListener("hashchange", start);
start();
