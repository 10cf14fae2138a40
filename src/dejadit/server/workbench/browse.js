// One memory's units, or one glossary's terms.

import { call, named } from "./api.js";
import { button, byId, element, onSubmit, quiet, say, show } from "./dom.js";

const PAGE = 100;
let open = { kind: "", name: "", path: "", isReadOnly: true };

export async function openBrowser(kind, name, search, isReadOnly) {
  open = { kind, name, path: named(kind, name), isReadOnly };
  document.title = byId("browse-title").textContent = name;
  byId("browse-form").elements.text.value = search;
  byId("add-form").hidden = isReadOnly;
  byId("add-form").elements.kind.hidden = kind === "memories";
  byId("suggest").hidden = isReadOnly || kind !== "memories";
  await list();
  show("browse");
}

async function list(after = 0) {
  const text = byId("browse-form").elements.text.value.trim();
  if (!after) byId("entries").replaceChildren();
  if (open.kind === "glossaries") {
    const terms = (await call("GET", `${open.path}/terms`)).filter((term) => `${term.source} ${term.target}`.toLowerCase().includes(text.toLowerCase()));
    return append(terms.slice(after, after + PAGE).map(termRow), after + PAGE);
  }
  const query = text ? `concordance?${new URLSearchParams({ text, limit: "1000" })}` : `units?after=${after}&limit=${PAGE}`;
  const units = await call("GET", `${open.path}/${query}`);
  return append(units.map(unitRow), !text && units.at(-1)?.id);
}

function append(rows, next) {
  byId("entries").append(...rows, byId("entries").children.length || rows.length ? "" : quiet("Nothing is here."));
  Object.assign(byId("more"), { hidden: !next || rows.length < PAGE, onclick: () => list(next) });
}

function row(entry, about, save, remove) {
  const [source, target] = ["source", "target"].map((side) => element("textarea", {
    value: entry[side], rows: 1, dir: "auto", className: "wide", ariaLabel: side, readOnly: open.isReadOnly,
    oninput: () => (saving.disabled = false),
  }));
  const saving = button("Save", async () => {
    await save(source.value, target.value);
    saving.disabled = true;
    say("Saved.");
  }, { disabled: true });
  const removing = button("Remove", async () => {
    await remove();
    node.remove();
  });
  const node = element("li", { className: "item" }, source, target, about ? quiet(about) : null, ...(open.isReadOnly ? [] : [saving, removing]));
  return node;
}

function unitRow(unit) {
  const path = () => `${open.path}/units/${unit.id}`;
  const save = async (source, target) => Object.assign(unit, await call("PATCH", path(), { source, target }));
  return row(unit, unit.context, save, () => call("DELETE", path()));
}

function termRow(term) {
  const remove = ({ source, target }) => call("DELETE", `${open.path}/terms?${new URLSearchParams({ source, target })}`);
  const save = async (source, target) => {
    await call("POST", `${open.path}/terms`, { source, target, kind: term.kind });
    if (source !== term.source || target !== term.target) await remove(term);
    Object.assign(term, { source, target });
  };
  return row(term, term.kind, save, () => remove(term));
}

/** They go into the glossary that has the memory's name. */
async function suggest() {
  const [terms, { name, source, target }, glossaries] = await Promise.all([`${open.path}/terms`, open.path, "glossaries"].map((path) => call("GET", path)));
  let exists = glossaries.some((each) => each.name === name);
  const accept = (term) => async (event) => {
    if (!exists) exists = Boolean(await call("POST", "glossaries", { name, source, target }));
    await call("POST", `${named("glossaries", name)}/terms`, term);
    Object.assign(event.target, { disabled: true, textContent: "Added" });
  };
  byId("entries").replaceChildren();
  append(terms.map((term) => element("li", { className: "item" },
    element("span", { className: "wide" }, `${term.source} → ${term.target}`), button("Add to the glossary", accept(term)))));
}

byId("suggest").addEventListener("click", suggest);
onSubmit("browse-form", () => list());
onSubmit("add-form", async ({ source, target, kind }) => {
  const entry = { source: source.value, target: target.value };
  if (open.kind === "memories") await call("POST", `${open.path}/units`, entry);
  else await call("POST", `${open.path}/terms`, { ...entry, kind: kind.value });
  source.value = target.value = "";
  await list();
});
