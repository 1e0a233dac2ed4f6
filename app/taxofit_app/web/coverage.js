// What a check of coverage found.

import { api, download } from "./api.js";
import { answerIn, button, element, inParts, showIn } from "./dom.js";
import { count, plainly } from "./wording.js";

const FINDINGS = {
  conflicts: ["conflict", "Conflicts: each of these pairs lost to another statement"],
  missing: ["missing", "Terms with no vector"],
  lookalikes: ["lookalike", "Terms left out, as they are spelled like an ordinary word"],
  composed: ["composed", "Phrases whose vector is a guess from their words"],
};

function readAs({ format, encoding, relation, columns, thesaurus }) {
  const named = columns && `columns ${Object.entries(columns).map((column) => column.join(":")).join(", ")}`;
  const parts = [`format ${format}`, encoding, relation && `relation ${relation}`, named, thesaurus && "weighed as a thesaurus"];
  return `Read as ${parts.filter(Boolean).join("; ")}. If that is wrong, say so under “How to read it”.`;
}

const notes = (lines) => lines.map((line) => element("p", {}, element("small", {}, plainly(line))));

function listed(name, part, findings) {
  return Object.entries(FINDINGS)
    .filter(([key]) => part[key])
    .map(([key, [kind, title]]) => {
      const content = element("div");
      const item = ({ term, other, relation }) => element("li", {}, other ? `${term} and ${other}, as ${relation}s` : term);
      const load = async () => inParts(element("ul.items"), (await findings()).filter((row) => row.lexicon === name && row.finding === kind), item, 100);
      const toggle = ({ target }) => target.open && showIn(content, load);
      return element("details", { toggle }, element("summary", {}, `${title} (${part[key].toLocaleString()})`), content);
    });
}

export function coverage(id, { embeddings, lexicons, constraints }) {
  const findings = () => api(`jobs/${id}/findings`);
  const status = element("output");
  return [
    element("p", {}, `${embeddings.name} has ${count(embeddings.words, "word")}.`),
    notes(embeddings.notes),
    lexicons.map((lexicon) => [
      element("div", {}, element("b", {}, lexicon.name), `: ${lexicon.matched.toLocaleString()} of ${count(lexicon.terms, "term")} matched, ${count(lexicon.conflicts, "conflict")}.`),
      notes([...(lexicon.read_as?.format ? [readAs(lexicon.read_as)] : []), ...lexicon.notes]),
      listed(lexicon.name, lexicon, findings),
    ]),
    constraints.conflicts > 0 && [element("b", {}, "Between the lexicons"), listed("", constraints, findings)],
    button("link.action", "Download the whole list", () => answerIn(status, () => download(`jobs/${id}/findings.csv`))),
    status,
  ];
}
