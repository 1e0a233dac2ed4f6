import { api } from "./api.js";
import { lossCurve } from "./charts.js";
import { button, element, errorText, fill, find } from "./dom.js";

const POLL_MILLISECONDS = 600;
const list = find("#jobs");
let cards = new Map();
let timer;

function coverage({ embeddings, lexicons }) {
  return [
    element("p", {}, `${embeddings.name} has ${embeddings.words.toLocaleString()} words. `, embeddings.notes.join("; ")),
    lexicons.map(({ name, matched, terms, conflicts, missing_examples: missing }) =>
      element("p", {}, `${name}: ${matched.toLocaleString()} of ${terms.toLocaleString()} terms matched, ${conflicts} conflicts.`, missing.length > 0 && ` Missing: ${missing.join(", ")}.`),
    ),
  ];
}

// The cancel button outlives updates, so that it keeps the keyboard's focus.
function newCard(id) {
  const body = element("div");
  const cancel = button("quiet", "Cancel", () => api(`jobs/${id}/cancel`, { method: "POST" }).then(refreshJobs, (error) => body.append(errorText(error))));
  return { body, cancel, node: element("div.card", {}, body, cancel) };
}

function update(card, job) {
  if (card.shown === (card.shown = JSON.stringify(job))) return;
  const { state, stage, losses, spec } = job;
  card.cancel.hidden = Boolean(job.finished);
  fill(
    card.body,
    element("div.row.spread", {}, element("b", {}, spec.dry_run ? "Coverage" : spec.method), element(`span.tag.${state}`, {}, state)),
    element("small", {}, new Date(job.created).toLocaleString(), stage && ` · ${stage}`),
    !job.finished && element("progress", { value: job.progress, "aria-label": "Progress" }),
    losses.length > 1 && [lossCurve(losses), element("p", {}, `Loss ${losses[0].toFixed(2)} → ${losses.at(-1).toFixed(2)} in ${losses.length} epochs`)],
    job.error && element("p.error", {}, job.error),
    job.result && coverage(job.result),
    job.model && element("div", {}, element("a", { href: `#explore/${job.model}` }, "See what changed")),
  );
}

export async function refreshJobs() {
  clearTimeout(timer);
  let again = true;
  try {
    const { items } = await api("jobs", { query: { limit: 10 } });
    const same = items.length > 0 && items.map((job) => job.id).join() === [...cards.keys()].join();
    cards = new Map(items.map((job) => [job.id, cards.get(job.id) ?? newCard(job.id)]));
    for (const job of items) update(cards.get(job.id), job);
    if (!same) fill(list, items.length ? [...cards.values()].map((card) => card.node) : element("p", {}, "Jobs appear here, with their progress and loss."));
    again = items.some((job) => !job.finished);
  } catch (error) {
    cards.clear();
    fill(list, errorText(error));
  }
  clearTimeout(timer);
  if (again && !find("#fit-view").hidden) timer = setTimeout(refreshJobs, POLL_MILLISECONDS);
}
