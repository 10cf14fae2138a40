// The address after "#" names the screen, so a reload comes back to it.

import { call, key } from "./api.js";
import { openBrowser } from "./browse.js";
import { openCollections } from "./collections.js";
import { byId, onSubmit, say, show } from "./dom.js";
import { closeEditor, openEditor } from "./input.js";
import { openStart } from "./start.js";

async function open() {
  const { tenant, read_only: isReadOnly } = await call("GET", "me");
  byId("who").textContent = `${tenant}${isReadOnly ? " (read-only)" : ""}`;
  byId("account").hidden = !tenant;
  const [first, name, search] = location.hash.slice(1).split("/").map(decodeURIComponent);
  if (name) return openBrowser(first, name, search ?? "", isReadOnly);
  if (first === "memories") return openCollections(isReadOnly);
  return first ? openEditor(first, isReadOnly) : openStart(isReadOnly);
}

function signIn() {
  closeEditor();
  byId("account").hidden = true;
  show("sign-in");
}

async function route() {
  closeEditor();
  try {
    await open();
  } catch (error) {
    if (error.status === 404) location.hash = "";
    if (error.status === 401) signIn();
    else if (error.status === 0 || error.status >= 500) setTimeout(() => byId("editor").hidden && route(), 2000);
    if (error.status !== 401 || key.get()) throw error;
  }
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  say(event.reason.message, true);
});
addEventListener("hashchange", route);
byId("notice").addEventListener("click", () => say(""));
byId("sign-in-again").addEventListener("click", signIn);
byId("sign-out").addEventListener("click", () => {
  signIn();
  key.set("");
});
onSubmit("key-form", (fields) => {
  key.set(fields.key.value);
  fields.key.value = "";
  say("");
  return route();
});
route();
