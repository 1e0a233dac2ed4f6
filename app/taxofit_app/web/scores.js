import { api } from "./api.js";
import { cell, element, numberCell } from "./dom.js";
import { modelName } from "./wording.js";

const SIGNIFICANT = 0.05;
const LOW_COVERAGE = 0.8;

const letter = (place) => String.fromCharCode(65 + place);

function lead(test) {
  if (!test) return null;
  const { difference, p_value: p } = test;
  const kind = p >= SIGNIFICANT ? "span" : difference < 0 ? "b.worse" : "b.after";
  return [element(kind, {}, `${difference < 0 ? "−" : "+"}${Math.abs(difference).toFixed(3)}`), element("div", {}, element("small", {}, p < 0.001 ? "p < 0.001" : `p ${p.toFixed(3)}`))];
}

function row(name, { scores, against_first: tests }, place, isOneOfSeveral) {
  const { before, after, coverage } = scores[name] ?? {};
  const covered = coverage != null && element(coverage < LOW_COVERAGE ? "b.worse" : "span", {}, `${Math.round(100 * coverage)}%`);
  return element("tr", {}, cell(letter(place)), numberCell(before?.toFixed(3) ?? "–"), numberCell(element("b", {}, after?.toFixed(3) ?? "–")), numberCell(covered), isOneOfSeveral && numberCell(lead(tests[name])));
}

export async function scores(chosen, about) {
  const { benchmarks, models } = await api("compare", { query: { models: chosen.map(({ id }) => id) } });
  const several = models.length > 1;
  const headings = ["Before", "After", "Covered", ...(several ? ["Against A"] : [])];
  const title = (name) => element("tr", {}, element("th", { colspan: headings.length + 1 }, element("b", {}, name), " ", element("small", {}, about[name]?.about ?? "Your own benchmark")));
  const body = benchmarks.map((name) => [title(name), models.map((model, place) => row(name, model, place, several))]);
  const test = several && " “Against A” is on the pairs that both know, and has a colour only if p is under 0.05, so that chance is an unlikely cause.";
  return element(
    "div.card",
    {},
    element("h2", {}, "Scores"),
    chosen.map((model, place) => element("div", {}, element("b", {}, `${letter(place)} `), modelName(model))),
    element("p.spaced", {}, element("small", {}, "Higher is better, up to 1. A score counts only the share of a benchmark that the model covers; a dash means too little.", test)),
    benchmarks.length ? element("table", {}, element("tr", {}, element("th"), headings.map((heading) => element("th.number", {}, heading))), body) : element("p", {}, "No benchmark was scored."),
  );
}
