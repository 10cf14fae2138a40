// The keyboard and the pointer, on the open file.

import { call, request } from "./api.js";
import { byId, element, onSubmit, say, show } from "./dom.js";
import { showConcordance, showMatches } from "./panel.js";
import { Project } from "./project.js";
import { chip, readParts, targetOf } from "./row.js";

let project;
let current;

export function closeEditor() {
  if (project) project.closed = true;
  project = current = undefined;
}

export async function openEditor(id) {
  const opening = (project = new Project(id));
  for (const panel of ["matches", "concordance"]) byId(panel).replaceChildren();
  try {
    await opening.open();
  } finally {
    if (opening.job && !opening.closed) show("editor");
  }
  if (!opening.closed) goTo(opening.order.find(isOpen) ?? opening.order[0]);
}

const isOpen = (number) => !["confirmed", "locked"].includes(project.segments.get(number).state);

function goTo(number) {
  const row = project.rows.get(number);
  if (!row) return;
  targetOf(row).focus({ preventScroll: true });
  getSelection().selectAllChildren(targetOf(row));
  getSelection().collapseToEnd();
  row.scrollIntoView({ block: "nearest" });
}

const step = (by) => goTo(project.order[project.order.indexOf(current) + by]);

async function confirmAndGoOn() {
  const [number, confirming] = [current, project];
  const confirmed = project.confirm(number);
  goTo(project.order.slice(project.order.indexOf(number) + 1).find(isOpen));
  try {
    await confirmed;
  } catch (error) {
    if (project === confirming) goTo(number);
    throw error;
  }
  if (project === confirming) await showMatches(project.path, current);
}

function insertMissingTag() {
  const segment = project.segments.get(current);
  const target = targetOf(project.rows.get(current));
  const missing = segment.tags.findIndex((_, place) => !readParts(target).includes(place));
  if (missing < 0 || !target.contains(getSelection().anchorNode)) return;
  const [range, tag] = [getSelection().getRangeAt(0), chip(segment, missing)];
  range.collapse(false);
  range.insertNode(tag);
  range.setStartAfter(tag);
  project.edited(current);
}

function startWithSelection(form, name) {
  const input = byId(form).elements[name];
  input.value = String(getSelection()).trim() || input.value;
  input.focus();
  input.select();
}

async function download() {
  await project.flush();
  const reply = await request("GET", `${project.path}/result`);
  const name = decodeURIComponent(reply.headers.get("Content-Disposition").split("UTF-8''")[1]);
  const href = URL.createObjectURL(await reply.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const ANYWHERE = {
  "Ctrl+k": () => startWithSelection("concordance-form", "text"),
  "Ctrl+g": () => startWithSelection("term-form", "source"),
  "Ctrl+s": download,
  "Alt+ArrowUp": () => step(-1),
  "Alt+ArrowDown": () => step(1),
  Escape: () => goTo(current),
};
const IN_A_TARGET = {
  "Ctrl+Enter": confirmAndGoOn,
  "Ctrl+,": insertMissingTag,
  Enter: () => document.execCommand("insertLineBreak"),
};

document.addEventListener("keydown", (event) => {
  if (!current || event.isComposing) return;
  // AltGr counts as Ctrl and Alt together, and so matches nothing.
  const keys = `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${event.key}`;
  const action = ANYWHERE[keys] ?? (event.target.matches(".target") && IN_A_TARGET[keys]);
  if (!action) return;
  event.preventDefault();
  action();
});

const list = byId("segments");
list.addEventListener("focusin", (event) => {
  const row = event.target.closest(".segment");
  if (!row || Number(row.dataset.number) === current) return;
  // Only the current row is a tab stop, so that Tab reaches the panel.
  for (const [each, is] of [[project.rows.get(current), false], [row, true]]) {
    each?.classList.toggle("current", is);
    if (each) targetOf(each).tabIndex = is ? 0 : -1;
  }
  current = Number(row.dataset.number);
  showMatches(project.path, current);
});
list.addEventListener("click", (event) => {
  const row = event.target.closest(".segment");
  if (row && !event.target.closest(".target") && getSelection().isCollapsed) goTo(Number(row.dataset.number));
});
list.addEventListener("input", (event) => project.edited(Number(event.target.closest(".segment").dataset.number)));
list.addEventListener("beforeinput", (event) => {
  if (/^format|Drop$|Drag$/.test(event.inputType)) event.preventDefault();
});
list.addEventListener("paste", (event) => {
  event.preventDefault();
  event.clipboardData.getData("text/plain").split(/\r?\n/).forEach((text, n) => {
    if (n) document.execCommand("insertLineBreak");
    document.execCommand("insertText", false, text);
  });
});

byId("download").addEventListener("click", download);
byId("order").addEventListener("change", (event) => {
  project.sort(event.target.value);
  list.scrollTop = 0;
  goTo(project.order[0]);
});
onSubmit("concordance-form", ({ text }) => showConcordance(project.path, text.value));
onSubmit("term-form", async ({ source, target }) => {
  await call("POST", `${project.path}/terms`, { source: source.value, target: target.value });
  say(`Added ${source.value} → ${target.value}.`);
  source.value = target.value = "";
  await project.flush();
  goTo(current);
});
