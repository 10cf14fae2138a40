// The first page: a memory and a file go in, and earlier files are listed.

import { call, form, named } from "./api.js";
import { button, byId, count, element, onSubmit, quiet, show } from "./dom.js";
import { freeName, importMemory } from "./importing.js";

const NEW = "/new"; // No name has a slash.
const fields = byId("start-form").elements;
const option = (value, label) => element("option", { value }, label);
const stem = (file) => file.name.replace(/\.gz$/i, "").replace(/\.[^.]*$/, "");
let [memories, glossaries, isReadOnly, watching] = [[], [], false, 0];

export async function openStart(readOnly) {
  let pairs;
  [memories, glossaries, pairs] = await Promise.all(["memories", "glossaries", "languages"].map((path) => call("GET", path)));
  isReadOnly = readOnly;
  byId("start-form").reset();
  const described = (each) => option(each.name, `${each.name} (${each.source} → ${each.target})`);
  fields.memory.replaceChildren(...memories.map(described), ...(isReadOnly ? [] : [option(NEW, "A new memory")]), option("", "No memory"));
  fields.glossary.replaceChildren(option("", "No glossary"), ...glossaries.map(described));
  for (const side of ["source", "target"]) {
    byId(`${side}-languages`).replaceChildren(...[...new Set(pairs.map((pair) => pair[side]))].sort().map((tag) => option(tag, "")));
  }
  fields.memoryFile.parentElement.hidden = isReadOnly;
  for (const input of [fields.file, fields.memoryFile]) describe(input);
  chooseMemory();
  await listFiles();
  document.title = "dejadit";
  show("start");
}

async function listFiles() {
  const files = (await call("GET", "jobs")).filter((job) => job.kind === "translate");
  byId("recent").replaceChildren(...files.map(listed));
  byId("recent").hidden = byId("recent-heading").hidden = !files.length;
  clearTimeout(watching);
  if (files.some((job) => ["queued", "running"].includes(job.state))) {
    watching = setTimeout(() => !byId("start").hidden && listFiles(), 1500);
  }
}

function listed(job) {
  const progress = {
    failed: `Failed: ${job.outcome?.error}`,
    queued: "Waiting",
    running: `Translating: ${count(job.translated)} of ${count(job.segments)}`,
  }[job.state] ?? `${job.confirmed} of ${job.segments} confirmed`;
  const remove = async () => {
    if (!confirm(`Delete ${job.name} and its edits? What you confirmed stays in the memory.`)) return;
    await call("DELETE", `jobs/${job.id}`);
    await listFiles();
  };
  const date = new Date(job.created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return element("li", { className: "item" },
    element("a", { href: `#${job.id}`, className: "wide" }, job.name),
    quiet(`${job.source} → ${job.target} · ${date} · ${progress}`),
    button("Delete", remove, { ariaLabel: `Delete ${job.name}` }));
}

function describe(input) {
  const hint = input.parentElement.querySelector("[data-hint]");
  hint.textContent = input.files[0]?.name ?? hint.dataset.hint;
  input.parentElement.classList.toggle("filled", input.files.length > 0);
}

/** A stored memory's languages are only shown as the default, so they never bind a dropped file. */
function chooseMemory() {
  const memory = memories.find(({ name }) => name === fields.memory.value);
  for (const side of ["source", "target"]) fields[side].placeholder = memory?.[side] ?? "as in file";
  fields.newName.parentElement.hidden = fields.memory.value !== NEW;
  const isOwn = (each) => memory && ["name", "source", "target"].every((key) => each[key] === memory[key]);
  fields.glossary.value = glossaries.find(isOwn)?.name ?? "";
}

/** Two files on one box are told apart by their endings. */
function dropped(input) {
  if (input.files.length > 1) {
    const files = [...input.files];
    const memory = [/\.(tmx|gz|mo|tsv)$/i, /\.(csv|xlsx?|ods)$/i].map((kind) => files.find(({ name }) => kind.test(name))).find(Boolean) ?? files[0];
    for (const [each, file] of [[fields.memoryFile, memory], [fields.file, files.find((other) => other !== memory)]]) {
      const transfer = new DataTransfer();
      transfer.items.add(file);
      each.files = transfer.files;
    }
    input = fields.memoryFile;
  }
  if (input === fields.memoryFile && input.files.length) { // It never joins a stored memory unasked.
    fields.memory.value = NEW;
    fields.newName.value = freeName(stem(input.files[0]), memories);
    chooseMemory();
  }
  [fields.file, fields.memoryFile].forEach(describe);
}

fields.memory.addEventListener("change", chooseMemory);
for (const input of [fields.file, fields.memoryFile]) input.addEventListener("change", () => dropped(input));

onSubmit("start-form", async () => {
  const [file, memoryFile, isNew] = [fields.file.files[0], fields.memoryFile.files[0], fields.memory.value === NEW];
  const name = isNew ? fields.newName.value.trim() || freeName(stem(file), memories) : fields.memory.value;
  if (isNew && freeName(name, memories) !== name) throw new Error(`There is a memory “${name}”. Choose it from the list, or give another name.`);
  if (name.includes("/")) throw new Error("A memory's name cannot have a slash.");
  if (memoryFile && !name) throw new Error("Choose a memory to import the dropped one into.");
  const settings = {
    file, glossaries: fields.glossary.value, source: fields.source.value.trim(), target: fields.target.value.trim(),
    source_column: fields.sourceColumn.value, target_column: fields.targetColumn.value,
  };
  const { source, target } = await call("POST", "jobs/check", form({ ...settings, memories: !isNew && name, memory_file: memoryFile }))
    .catch((error) => {
      byId("columns").open ||= error.message.includes("column");
      throw error;
    });
  if (memoryFile) await importMemory(name, memoryFile, { source, target });
  else if (isNew) await call("POST", "memories", { name, source, target });
  const upload = form({ ...settings, source, target, memories: name, no_memory: !name });
  const job = await call("POST", "jobs", upload).catch(async (error) => {
    if (isNew) await call("DELETE", named("memories", name));
    throw error;
  });
  location.hash = job.id;
});
