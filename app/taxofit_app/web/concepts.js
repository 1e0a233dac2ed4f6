import { hashOf } from "./address.js";
import { api, download } from "./api.js";
import { answerIn, button, clear, element, find, inParts, linesOf, onSubmit, tag } from "./dom.js";
import { count } from "./wording.js";

const form = find("#link-form");
const SHOWN_FOR_ONE_TEXT = 5;
let model;

const conceptLink = (id, label) => element("a", { href: hashOf({ view: "concepts", model: model.id, concept: id }) }, label);

function candidate({ id, label, score, matched, fits }, doubt) {
  const through = matched && matched !== label && ` · through “${matched}”`;
  const mark = score < 0.9995 && (fits ? tag("synonym.guessed", "likely?", "A guess from the vectors") : tag("antonym.guessed", doubt));
  return element("div", {}, conceptLink(id, label), " ", mark, element("div", {}, element("small", {}, `${id} · ${score.toFixed(2)}`, through)));
}

function answers(results, doubt) {
  if (results.length === 1 && results[0].results.length) {
    return element("ul.items", {}, results[0].results.map((each) => element("li", {}, candidate(each, doubt))));
  }
  const item = ({ text, results: [best] }) => element("li", {}, element("b", {}, text), best ? candidate(best, doubt) : element("div", {}, "Nothing in it is known."));
  return inParts(element("ul.items"), results, item);
}

onSubmit(form, (fields, submitter) =>
  answerIn(form.querySelector("output"), async () => {
    const [texts, { id }, placing] = [linesOf(fields.texts), model, submitter?.name === "place"];
    if (!texts.length) throw new Error("Type a text to link.");
    const json = { model: id, items: texts.map((text) => ({ text })), k: texts.length === 1 ? SHOWN_FOR_ONE_TEXT : 1 };
    const { results } = await api(placing ? "place" : "link", { json });
    if (placing) return [element("p", {}, "Guesses at a parent, each with its probability."), answers(results, "less likely")];
    const status = element("output");
    const fitting = results.filter((each) => each.results[0]?.fits).length;
    return [
      element("p", {}, `${fitting.toLocaleString()} of ${count(texts.length, "text")} found a concept. The number is the cosine with its closest label.`),
      answers(results, "too far"),
      element("div", {}, button("quiet", "Download as SSSOM", () => answerIn(status, () => download(`models/${id}/mappings`, { json: { texts } })))),
      status,
    ];
  }),
);

async function conceptCard(id) {
  const { label, scopes, parents, children, labels } = await api("concepts", { query: { model: model.id, id } });
  const relatives = (title, ids) => [element("h2.spaced", {}, title), ids.length ? inParts(element("ul.items"), ids, (each) => element("li", {}, conceptLink(each, labels[each]))) : element("p", {}, "None.")];
  const synonyms = Object.entries(scopes).map(([synonym, scope]) => (scope === "exact" ? synonym : `${synonym} (${scope})`));
  return element("div.card", {}, element("h1", {}, label), element("small", {}, id), synonyms.length > 0 && element("p", {}, `Also called ${synonyms.join("; ")}.`), relatives("Parents", parents), relatives("Children", children));
}

export function showConcepts(chosen, { concept }) {
  model = chosen;
  if (concept) answerIn(find("#concept"), () => conceptCard(concept));
  else clear(find("#concept"));
}
