// The first page: a memory and a file go in, and earlier files are listed.

import { call, form } from "./api.js";
import { byId, element, onSubmit, pause, say, show } from "./dom.js";

const fields = byId("start-form").elements;
let memories = [];

export async function openStart() {
  const [stored, jobs] = await Promise.all([call("GET", "memories"), call("GET", "jobs")]);
  memories = stored;
  byId("memories").replaceChildren(...memories.map(({ name }) => element("option", { value: name })));
  byId("start-form").reset();
  if (memories.length === 1) fields.memory.value = memories[0].name;
  for (const input of [fields.file, fields.memoryFile]) describe(input);
  takeLanguages();
  const files = jobs.filter((job) => job.kind === "translate");
  byId("recent").replaceChildren(...files.map(listed));
  byId("recent").hidden = byId("recent-heading").hidden = !files.length;
  document.title = "dejadit";
  show("start");
}

function listed(job) {
  const progress = job.state === "failed" ? "failed" : `${job.confirmed} of ${job.segments} confirmed`;
  const remove = async () => {
    if (!confirm(`Delete ${job.name} and its edits? What you confirmed stays in the memory.`)) return;
    await call("DELETE", `jobs/${job.id}`);
    await openStart();
  };
  return element("li", {},
    element("a", { href: `#${job.id}` }, job.name),
    element("span", { className: "quiet" }, `${job.source} → ${job.target} · ${progress}`),
    element("button", { onclick: remove, ariaLabel: `Delete ${job.name}` }, "Delete"));
}

function describe(input) {
  const hint = input.parentElement.querySelector("[data-hint]");
  hint.textContent = input.files[0]?.name ?? hint.dataset.hint;
  input.parentElement.classList.toggle("filled", input.files.length > 0);
}

const chosenMemory = () => memories.find(({ name }) => name === fields.memory.value);

function takeLanguages() {
  const memory = chosenMemory();
  for (const side of ["source", "target"]) fields[side].value = memory?.[side] ?? fields[side].value;
}

async function importMemory(name, file, languages) {
  say(`Importing ${file.name}…`);
  let job = await call("POST", `memories/${encodeURIComponent(name)}/import`, form({ file, ...languages }));
  while (!job.outcome) {
    await pause(150);
    job = await call("GET", `jobs/${job.id}`);
  }
  if (job.outcome.error) throw new Error(job.outcome.error);
  const { added, duplicates, skipped_count: skipped } = job.outcome;
  say(`${file.name}: ${added} units added, ${duplicates} duplicates, ${skipped} skipped.`);
}

fields.memory.addEventListener("input", takeLanguages);
fields.file.addEventListener("change", () => describe(fields.file));
fields.memoryFile.addEventListener("change", () => {
  describe(fields.memoryFile);
  // A dropped memory never joins a stored one unasked.
  fields.memory.value = fields.memoryFile.files[0]?.name.replace(/\..*/, "") || fields.memory.value;
  takeLanguages();
});

onSubmit("start-form", async () => {
  const name = fields.memory.value;
  const languages = { source: fields.source.value.trim(), target: fields.target.value.trim() };
  if (fields.memoryFile.files[0]) {
    await importMemory(name, fields.memoryFile.files[0], languages);
  } else if (!chosenMemory()) {
    if (!languages.source || !languages.target) throw new Error("A new memory needs both languages.");
    memories.push(await call("POST", "memories", { name, ...languages }));
  }
  const upload = form({ file: fields.file.files[0], memories: name, ...languages });
  const sameName = (await call("GET", "glossaries")).some((glossary) => glossary.name === name);
  if (sameName) upload.append("glossaries", name);
  location.hash = (await call("POST", "jobs", upload)).id;
});
