import { amend, go } from "./address.js";
import { api, curl } from "./api.js";
import { movementMap } from "./charts.js";
import { answerIn, button, cell, element, errorText, find, numberCell, onSubmit, reveal, showIn, tag } from "./dom.js";
import { RELATIONS } from "./wording.js";

const wordForm = find("#word-form");
let model;
let wasAsked = false;

const ask = (route, query) => api(route, { query });
const inBothSpaces = (produce) => Promise.all(["original", "fitted"].map(produce));
const paragraph = (...content) => element("p", {}, content);
const change = (before, after) => element("div.figure", {}, element("span.before", {}, before), " → ", element("span.after", {}, after));

function explore(word) {
  wasAsked = true;
  go({ word });
}

function copyAsCurl(route, query) {
  return button("link.action", "Copy as curl", async ({ target }) => {
    try {
      await navigator.clipboard.writeText(curl(route, query));
      target.textContent = "Copied";
    } catch {
      target.replaceWith(element("input", { value: curl(route, query), readonly: true, "aria-label": "curl command" }));
    }
  });
}

// A suggestion takes the place of the word that the error names.
const withSuggestions = (form) => (error) => {
  const inputs = [...form.querySelectorAll("input[name]")];
  const wrong = inputs.find(({ value }) => ["'", '"'].some((mark) => error.detail?.includes(`for ${mark}${value.trim()}${mark}`))) ?? inputs[0];
  const choose = (word) => () => {
    wrong.value = word;
    form.requestSubmit();
  };
  const choices = (error.suggestions ?? []).map((word) => button("quiet", word, choose(word)));
  return element("div", {}, errorText(error), choices.length > 0 && [paragraph("Did you mean:"), element("div.row", {}, choices)]);
};

function formNote({ form, match, skipped = [] }) {
  if (match === "encoded") return paragraph(`“${form}” is not in the vocabulary, so its vector is a guess from its pieces.`);
  return match !== "exact" && paragraph(`Using “${form}”.`, skipped.length > 0 && ` Unknown, and left out: ${skipped.join(", ")}.`);
}

const formNotes = ({ forms }) => Object.values(forms).map(formNote);

function relationTag({ relation, stated }) {
  if (!Object.hasOwn(RELATIONS, relation)) return null;
  const title = `It ${RELATIONS[relation]}. ${stated ? "A lexicon says so." : "This is a guess from the vectors."}`;
  return stated ? tag(relation, relation, title) : tag(`${relation}.guessed`, `${relation}?`, title);
}

function wordTable(results) {
  const row = (each) => element("tr", {}, cell(button("link", each.word, () => explore(each.word))), cell(relationTag(each)), numberCell(each.score?.toFixed(2)));
  return element("table", {}, results.map(row));
}

function legend(results) {
  const shown = Object.entries(RELATIONS).filter(([name]) => results.some(({ relation }) => relation === name));
  return paragraph(element("small", {}, shown.map(([name, meaning]) => `A${name === "antonym" ? "n" : ""} ${name} ${meaning}. `), "A question mark means a guess. The number is the cosine, up to 1."));
}

async function neighbors(word, id) {
  const query = { word, include_antonyms: true, model: id };
  const after = await ask("neighbors", query);
  // Only a tuned transformer reads a negation, so there may be no before.
  const [before, movement] = await Promise.allSettled([ask("neighbors", { ...query, space: "original" }), ask("movement", { word, model: id })]);
  const card = (...content) => element("div.card", {}, content);
  const key = element("small", {}, element("b.before", {}, "● before "), element("b.after", {}, " ● after. "), "Nearer the centre is more similar.");
  return [
    card(element("h2.before", {}, "Before"), before.value ? wordTable(before.value.results) : errorText(before.reason)),
    card(element("h2.after", {}, "After"), wordTable(after.results), formNotes(after), legend([...after.results, ...(before.value?.results ?? [])]), copyAsCurl("neighbors", query)),
    movement.value && card(element("h2", {}, "How they moved"), movementMap(after.forms.word.form, movement.value.points), key),
  ];
}

const questions = {
  async similarity(query) {
    const [before, after] = await inBothSpaces((space) => ask("similarity", { ...query, space }));
    return [change(before.similarity.toFixed(2), after.similarity.toFixed(2)), paragraph("The cosine, from −1 to 1, before and after fitting."), formNotes(after)];
  },
  async entailment(query) {
    const answer = await ask("entailment", query);
    const verdict = answer.entails === null ? "cannot tell" : { forward: "yes", reverse: "no, the reverse", none: "no" }[answer.direction];
    const isGuess = answer.entails !== null && !answer.stated;
    return [
      element("div.figure.after", {}, isGuess ? `probably ${verdict}` : verdict),
      answer.entails !== null && paragraph(isGuess ? "A guess: no lexicon states it." : "Stated by a lexicon."),
      answer.chain.length > 0 && paragraph(answer.chain.join(" → ")),
      answer.hyperscore !== null && paragraph(`HyperScore ${answer.hyperscore.toFixed(2)}. It is high when the words are close and the second is broader.`),
      formNotes(answer),
    ];
  },
  async analogy(query) {
    const answer = await ask("analogy", { ...query, k: 4 });
    const how = answer.relation ? `, favouring each ${answer.relation} of ${query.c}` : "";
    return [wordTable(answer.results), paragraph(`Guesses from the ${answer.space} vectors${how}.`), formNotes(answer)];
  },
};

for (const [route, answer] of Object.entries(questions)) {
  const form = find(`#${route}`);
  onSubmit(form, (words) => {
    const query = { ...words, model: model.id };
    answerIn(form.querySelector("output"), async () => [await answer(query), copyAsCurl(route, query)], withSuggestions(form));
  });
}

onSubmit(find("#sentences"), ({ a, b }) =>
  answerIn(find("#sentences output"), async () => {
    const { id, method } = model;
    const cosines = await inBothSpaces(async (space) => {
      const [first, second] = (await api("v1/embeddings", { json: { model: id, input: [a, b], space } })).data.map((row) => row.embedding);
      if (!first.some(Boolean) || !second.some(Boolean)) throw new Error(`The model knows no word of the ${first.some(Boolean) ? "second" : "first"} sentence.`);
      return first.reduce((sum, number, place) => sum + number * second[place], 0).toFixed(2);
    });
    const limit = method !== "df-encoder" && " This model adds up words, so it reads neither their order nor a negation. The method df-encoder does.";
    return [change(...cosines), paragraph("The cosine, before and after fitting.", limit)];
  }),
);

onSubmit(wordForm, ({ word }) => explore(word.trim()));

async function firstWord(id) {
  const example = wordForm.elements.word.placeholder;
  const [{ moved_most }, { results }] = await Promise.all([api(`models/${id}/report`), api("vectors", { json: { model: id, items: [{ word: example }] } })]);
  return results[0].forms?.word.match === "exact" ? example : (moved_most[0]?.word ?? example);
}

export function showExplorer(chosen, place) {
  model = chosen;
  const [node, input, asked] = [find("#neighbors"), wordForm.elements.word, wasAsked];
  wasAsked = false;
  input.value = place.word ?? "";
  const produce = async () => {
    const word = place.word ?? (await firstWord(chosen.id));
    if (!place.word && !input.value && model === chosen && !find("#explore-view").hidden) amend({ word: (input.value = word) });
    return neighbors(word, chosen.id);
  };
  showIn(node, produce, withSuggestions(wordForm)).then(() => asked && reveal(wordForm));
}
