import { api, download } from "./api.js";
import { answerIn, button, element, fill, find, inParts, linesOf, onSubmit, tag } from "./dom.js";
import { count } from "./wording.js";

let model;

const keyOf = ({ word, other }) => JSON.stringify([word, other].sort());

// A review takes a while, so its decisions outlive the tab.
class Decisions {
  constructor(id, onChange) {
    this.name = `review ${id}`;
    this.made = new Map(JSON.parse(localStorage.getItem(this.name)));
    this.onChange = onChange;
  }

  of(rule) {
    return this.made.get(keyOf(rule))?.verdict;
  }

  toggle(rule, verdict) {
    if (this.of(rule) === verdict) this.made.delete(keyOf(rule));
    else this.made.set(keyOf(rule), { rule, verdict });
    localStorage.setItem(this.name, JSON.stringify([...this.made]));
    this.onChange();
  }

  having(wanted) {
    return [...this.made.values()].filter(({ verdict }) => verdict === wanted).map(({ rule }) => rule);
  }
}

function ruleItem(rule, decisions) {
  const { word, other, relation, score, source, doubt } = rule;
  const mark = () => Object.entries(buttons).forEach(([verdict, node]) => (node.ariaPressed = decisions.of(rule) === verdict));
  const decide = (verdict) => () => {
    decisions.toggle(rule, verdict);
    mark();
  };
  const buttons = { accept: button("quiet", "Accept", decide("accept")), reject: button("quiet.reject", "Reject", decide("reject")) };
  mark();
  const basis = source === "vectors" ? tag("guessed", "guess", "From the vectors alone") : tag("dictionary");
  const about = element("div.grow.wide", {}, element("b", {}, `${word} ${relation === "hyponym" ? "→" : "↔"} ${other}`), " ", basis, element("div", {}, element("small", {}, `Cosine ${score.toFixed(2)}`, doubt && ` · ${doubt}`)));
  return element("li.row.spread", {}, about, element("div.row", {}, Object.values(buttons)));
}

onSubmit(find("#rules-form"), (fields) =>
  answerIn(find("#review"), async () => {
    const [{ id }, listed] = [model, linesOf(fields.terms)];
    const terms = listed.length ? listed : null;
    const rules = await api(`models/${id}/suggestions`, { json: { terms } });
    const [tally, status] = [element("p", { "aria-live": "polite" }), element("output")];
    const decided = () => ({ accepted: decisions.having("accept"), rejected: decisions.having("reject") });
    const retally = () => fill(tally, `${count(rules.length, "suggestion")}; ${decided().accepted.length} accepted and ${decided().rejected.length} rejected.`);
    const decisions = new Decisions(id, retally);
    const save = (format) => () => answerIn(status, () => download(`models/${id}/rules`, { json: { format, terms, ...decided() } }));
    retally();
    return element(
      "div.card",
      {},
      tally,
      element("div.row", {}, button("quiet", "Download rules for Solr or Elasticsearch", save("solr")), button("quiet", "Download decisions as a lexicon", save("lexicon"))),
      status,
      element("p", {}, element("small", {}, "The rules are the model's own and those that you accept. Add the lexicon to your next fit, and it will remember both kinds of decision.")),
      inParts(element("ul.items"), rules, (rule) => ruleItem(rule, decisions)),
    );
  }),
);

export function showRules(chosen) {
  model = chosen;
}
