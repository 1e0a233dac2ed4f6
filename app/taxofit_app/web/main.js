import { api, key } from "./api.js";
import { fill, find, onSubmit } from "./dom.js";
import { showExplorer } from "./explore.js";
import { showFitting } from "./fit.js";
import { showModels } from "./models.js";

const VIEWS = { explore: showExplorer, fit: showFitting, models: showModels };

function reveal(view) {
  find("#key").hidden = view !== "key";
  for (const name of Object.keys(VIEWS)) {
    find(`#${name}-view`).hidden = name !== view;
    find(`nav a[href="#${name}"]`).ariaCurrent = name === view ? "page" : null;
  }
}

async function route() {
  const [name, argument] = location.hash.slice(1).split("/");
  const view = Object.hasOwn(VIEWS, name) ? name : "explore";
  find("#notice").hidden = true;
  try {
    const needsKey = (await api("healthz")).keys === "required";
    find("#change-key").hidden = !needsKey;
    if (needsKey && !key.get()) return reveal("key");
    reveal(view);
    await VIEWS[view](argument);
  } catch (error) {
    fill(find("#notice"), error.message).hidden = false;
    if (error.status === 401) reveal("key");
  }
}

onSubmit(find("#key"), (fields) => {
  key.set(fields.key.trim());
  route();
});
find("#change-key").addEventListener("click", () => reveal("key"));
addEventListener("hashchange", route);
route();
