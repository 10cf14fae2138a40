// The list of memories and glossaries.

import { call, download, form, named } from "./api.js";
import { button, byId, count, element, onSubmit, quiet, say, show } from "./dom.js";
import { importMemory } from "./importing.js";

let isReadOnly = false;

export async function openCollections(readOnly = isReadOnly) {
  isReadOnly = readOnly;
  for (const kind of ["memories", "glossaries"]) {
    const found = await call("GET", kind);
    byId(`${kind}-list`).replaceChildren(...found.map((each) => listed(kind, each)), found.length ? "" : quiet("There are none yet."));
  }
  byId("create-form").hidden = isReadOnly;
  document.title = "Memories and terms";
  show("collections");
}

function listed(kind, { name, source, target, units, terms }) {
  const [path, isMemory] = [named(kind, name), kind === "memories"];
  const action = (label, work) => button(label, async () => {
    await work();
    await openCollections();
  }, { ariaLabel: `${label}: ${name}` });
  const chooser = element("input", { type: "file", hidden: true, onchange: async () => {
    const [file] = chooser.files;
    if (isMemory) await importMemory(name, file).finally(() => (chooser.value = ""));
    else say(`${count((await call("POST", `${path}/import`, form({ file }))).added)} terms added.`);
    await openCollections();
  } });
  const undo = async () => confirm(`Take back the latest import into ${name}?`) && say(`${count((await call("POST", `${path}/undo`)).removed)} units removed.`);
  const changes = [
    chooser, button("Import", () => chooser.click(), { ariaLabel: `Import: ${name}` }), isMemory && action("Undo import", undo),
    action("Delete", () => confirm(`Delete ${name} for good?`) && call("DELETE", path)),
  ];
  return element("li", { className: "item" },
    element("a", { href: `#${path}`, className: "wide" }, name),
    quiet(`${source} → ${target} · ${isMemory ? `${count(units)} units` : `${count(terms)} terms`}`),
    action("Export", () => download(`${path}/export`)), ...(isReadOnly ? [] : changes));
}

onSubmit("create-form", async (fields) => {
  const [name, source, target] = ["title", "source", "target"].map((each) => fields[each].value.trim());
  await call("POST", fields.kind.value, { name, source, target });
  byId("create-form").reset();
  await openCollections();
});
