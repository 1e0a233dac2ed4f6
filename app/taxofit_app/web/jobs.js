import { hashOf } from "./address.js";
import { allOf, api } from "./api.js";
import { lossCurve } from "./charts.js";
import { coverage } from "./coverage.js";
import { confirmed, element, errorText, fill, find, tag } from "./dom.js";
import { fitOf, plainly, when } from "./wording.js";

const POLL_MILLISECONDS = 600;
const PAGE = 10;
const list = find("#jobs");
let cards = new Map();
let names = new Map();
let wanted = PAGE;
let timer;

export function nameSources(files) {
  names = new Map(files.map(({ source, name }) => [source, name]));
}

function title({ embeddings, lexicons, method, language }) {
  const name = (source) => names.get(source) ?? (source.startsWith("file:") ? "a deleted upload" : source);
  const usual = language === "en" ? "wordnet" : `omw-${language}`;
  return fitOf(name(embeddings), method === "none" ? [] : (lexicons ?? [usual]).map((each) => name(each.source ?? each)));
}

// The buttons outlive updates, so that they keep the keyboard's focus.
function newCard(id) {
  const [body, status] = [element("div"), element("output")];
  const cancel = confirmed("Cancel", "Stop this job? Its work so far is lost.", status, () => api(`jobs/${id}/cancel`, { method: "POST" }).then(refreshJobs));
  const remove = confirmed("Delete", "Delete this job from the list? A model that it made stays.", status, () => api(`jobs/${id}`, { method: "DELETE" }).then(refreshJobs));
  return { body, cancel, remove, node: element("div.card", {}, body, element("div.row", {}, cancel, remove), status) };
}

function update(card, job) {
  if (card.shown === (card.shown = JSON.stringify([job, title(job.spec)]))) return;
  const { id, state, stage, losses, spec } = job;
  card.cancel.hidden = Boolean(job.finished);
  card.remove.hidden = !job.finished;
  fill(
    card.body,
    element("div.row.spread", {}, element("b.grow", {}, title(spec)), tag(state)),
    element("p", {}, element("small", {}, spec.dry_run ? "Coverage only" : spec.method, ` · ${when(job.created)}`, stage && ` · ${stage}`)),
    !job.finished && element("progress", { value: job.progress, "aria-label": "Progress" }),
    losses.length > 1 && [lossCurve(losses), element("p", {}, `Loss ${losses[0].toFixed(2)} → ${losses.at(-1).toFixed(2)} in ${losses.length} epochs`)],
    job.error && element("p.error", {}, plainly(job.error)),
    job.result && coverage(id, job.result),
    job.model && element("a", { href: hashOf({ view: "explore", model: job.model }) }, "See what changed"),
  );
}

export async function refreshJobs() {
  clearTimeout(timer);
  let again = true;
  try {
    // However many came later, the job that is running belongs on the screen.
    const [running, newest] = await Promise.all([allOf("jobs", { state: "running" }), allOf("jobs", {}, wanted + 1)]);
    const shown = newest.slice(0, wanted);
    const jobs = [...running.filter(({ id }) => !shown.some((job) => job.id === id)), ...shown];
    const same = jobs.length > 0 && jobs.map((job) => job.id).join() === [...cards.keys()].join();
    cards = new Map(jobs.map((job) => [job.id, cards.get(job.id) ?? newCard(job.id)]));
    for (const job of jobs) update(cards.get(job.id), job);
    if (!same) fill(list, jobs.length ? [...cards.values()].map((card) => card.node) : element("p", {}, "Jobs appear here, with their progress and loss."));
    find("#older-jobs").hidden = newest.length <= wanted;
    again = jobs.some((job) => !job.finished);
  } catch (error) {
    cards.clear();
    fill(list, errorText(error));
  }
  clearTimeout(timer);
  if (again && !find("#fit-view").hidden) timer = setTimeout(refreshJobs, POLL_MILLISECONDS);
}

find("#older-jobs").addEventListener("click", () => {
  wanted += 2 * PAGE;
  refreshJobs();
});
