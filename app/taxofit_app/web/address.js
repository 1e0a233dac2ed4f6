// What is on the screen is in the address, as in #explore?model=ID&word=tiger, so that reloading and Back work.

export function here() {
  const [, view, query] = location.hash.match(/^#?(\w*)\??(.*)/);
  return { ...Object.fromEntries(new URLSearchParams(query)), view };
}

export function hashOf({ view, ...fields }) {
  const query = String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value)));
  return `#${view}${query && `?${query}`}`;
}

export function go(changes) {
  const hash = hashOf({ ...here(), ...changes });
  if (hash === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = hash;
}

export const amend = (changes) => history.replaceState(null, "", hashOf({ ...here(), ...changes }));
