// The server speaks to programmers. This puts its words, and the field's, as a person at a form needs them.

const LABELS = {
  alias: "Alias",
  columns: "Columns",
  embeddings: "Vectors",
  encoding: "Encoding",
  format: "Format",
  language: "Language",
  lexicons: "Lexicons",
  max_words: "Most words",
  member: "File in the zip",
  relation: "Relation",
  sentences: "Your sentences",
  words: "Vocabulary",
};
const REWRITES = [
  [/ Did you mean .*\?$/, ""], // shown as buttons
  [/ [^.]*`(GET|POST|curl|taxofit|Authorization)[^`]*`[^.]*\./g, ""],
  [/This needs one of TAXOFIT_API_KEYS\./, "Press Key, and enter one that may write."],
  [/raise (TAXOFIT_\w+)/, "ask whoever runs the server to raise $1"],
  [/String should match pattern '.*?'(?=;|\.$)/g, "this is not a valid value"],
  [/Input should be a valid (integer|number)[^;.]*/g, "enter a number"],
  [/Input should/g, "it should"],
  [/leave the list out to use WordNet/, "choose the method none"],
  [/a transformer is named as .*/, "a transformer is named as on Hugging Face, such as sentence-transformers/all-MiniLM-L6-v2."],
  [/\b(body|query)(\.|: )/g, ""],
  [/(^|; )(?:lexicons\.\d+\.file\.|params\.)?(\w+)(?:\.[^:]*)?: /g, (_, start, name) => `${start}${LABELS[name] ?? name}: `],
  [/`(\w+)`/g, (_, name) => `“${LABELS[name] ?? name}”`],
  [/`([^`]+)`/g, "“$1”"],
];

export const plainly = (message) => REWRITES.reduce((text, [pattern, words]) => text.replace(pattern, words), message);

export const RELATIONS = {
  synonym: "means the same",
  antonym: "means the opposite",
  hypernym: "is broader",
  hyponym: "is narrower",
  meronym: "is a part or a whole of it",
  sibling: "is another kind of the same thing",
};

export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const fitOf = (vectors, lexicons) => `${vectors.replace(/^hf:(.*\/)?/, "")}${lexicons.length ? ` fitted to ${lexicons.join(" + ")}` : ""}`;

// Two fits of one file differ only in their ids.
export const modelName = ({ id, embeddings, method, lexicons }) => `${fitOf(embeddings, lexicons)}, ${method} (${id.split("-")[0].slice(-4)})`;

export function checkedAlias(typed) {
  const name = typed.trim();
  if (/^default$/i.test(name)) return "default";
  if (/^[a-z0-9][\w.-]{0,63}$/i.test(name)) return name;
  throw new Error("An alias has up to 64 letters, digits, dots, dashes or underscores, and no spaces.");
}
