// The address after "#" names the open job, so a reload comes back to it.

import { onSubmit, say } from "./dom.js";
import { closeEditor, openEditor } from "./editor.js";
import { openStart } from "./start.js";

async function route() {
  const id = location.hash.match(/^#(\w+)$/)?.[1];
  closeEditor();
  try {
    await (id ? openEditor(id) : openStart());
  } catch (error) {
    if (error.status === 404) location.hash = "";
    if (error.status !== 401 || sessionStorage.getItem("key")) throw error;
  }
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  say(event.reason.message);
});
addEventListener("hashchange", route);
onSubmit("key-form", ({ key }) => {
  sessionStorage.setItem("key", key.value.trim());
  return route();
});
route();
