// The keyboard, the pointer and the clipboard, on the open file.

import { byId, onSubmit } from "./dom.js";
import { Editor } from "./editor.js";
import { copy, pasted, read, selected } from "./field.js";
import { addTerm, matches, pointAt, showConcordance } from "./panel.js";
import { items } from "./parts.js";

/** @type {Editor | undefined} */
let editor;
let beforeInput = [];

export function closeEditor() {
  editor?.project.close();
  editor = undefined;
}

export function openEditor(id, isReadOnly) {
  byId("replace-form").hidden = byId("term-form").hidden = isReadOnly;
  editor = new Editor(id, isReadOnly);
  return editor.open();
}

function startWithSelection(input) {
  input.value = String(getSelection()).trim() || input.value;
  input.focus();
  input.select();
}

function startTerm() {
  const isTarget = !getSelection().isCollapsed && editor.current.field.contains(getSelection().anchorNode);
  startWithSelection(byId("term-form").elements[isTarget ? "target" : "source"]);
}

const ANYWHERE = {
  "Ctrl+k": () => startWithSelection(byId("concordance-form").elements.text),
  "Ctrl+f": () => startWithSelection(byId("find")),
  "Ctrl+g": startTerm,
  "Ctrl+s": () => editor.download(),
  "Alt+arrowup": () => editor.step(-1),
  "Alt+arrowdown": () => editor.step(1),
  f8: () => editor.nextWarning(),
  escape: () => editor.goTo(editor.list.order.includes(editor.current.number) ? editor.current.number : editor.list.order[0]),
};
const IN_A_TARGET = {
  "Ctrl+enter": () => editor.confirm(),
  "Ctrl+,": () => editor.insertMissingTag(),
  "Ctrl+z": (event) => editor.undo(!event.shiftKey),
  "Ctrl+y": () => editor.undo(false),
  enter: () => editor.insert(["\n"]),
};
for (let n = 1; n <= 6; n++) {
  IN_A_TARGET[`Alt+${n}`] = async () => {
    const row = editor.current;
    const found = await matches();
    if (editor?.current === row) editor.take(found[n - 1]);
  };
}

document.addEventListener("keydown", (event) => {
  if (!editor?.current || event.isComposing || !event.key) return;
  // AltGr counts as Ctrl and Alt together, and so matches nothing.
  const keys = `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${event.key.toLowerCase()}`;
  const isInTarget = event.target === editor.current.field;
  const action = ANYWHERE[keys] ?? (isInTarget && IN_A_TARGET[keys]);
  if (isInTarget && !action && !["Control", "Alt", "Shift", "Meta"].includes(event.key)) editor.current.isHeld = true;
  if (!action) return;
  event.preventDefault();
  action(event);
});

/** Browsers differ in how they delete a tag or a line break, so that is done here. */
function deletes(event) {
  const [all, [start, end]] = [items(beforeInput), selected(editor.current.field)];
  const by = { deleteContentBackward: -1, deleteContentForward: 1 }[event.inputType] ?? 0;
  const range = start < end ? [start, end] : [Math.max(Math.min(start, start + by), 0), Math.max(start, start + by)];
  if (!all.slice(...range).some((item) => typeof item === "number" || item === "\n")) return false;
  editor.insert([], range);
  return true;
}

const list = byId("segments");
const rowOf = (event) => editor?.list.rows.get(Number(event.target.closest?.(".segment")?.dataset.number));
const on = (name, work) => list.addEventListener(name, (event) => rowOf(event) && work(event, rowOf(event)));

on("focusin", (event, row) => editor.enter(row));
on("pointerdown", (event, row) => (row.isHeld ||= row.field.contains(event.target)));
on("click", (event, row) => {
  if (event.target.matches("mark")) pointAt(event.target.textContent);
  if (!event.target.closest(".target, button") && getSelection().isCollapsed) editor.goTo(row.number);
});
on("beforeinput", (event, row) => {
  row.isHeld = true;
  beforeInput = read(row.field);
  const kind = event.inputType;
  if (kind.startsWith("history")) editor.undo(kind === "historyUndo");
  else if (/^insert(Paragraph|LineBreak)/.test(kind)) editor.insert(["\n"]);
  else if (!/^format|Drop$|Drag$/.test(kind) && !(kind.startsWith("delete") && deletes(event))) return;
  event.preventDefault();
});
on("input", () => editor.typed(beforeInput));
on("paste", (event) => {
  event.preventDefault();
  editor.insert(pasted(event.clipboardData, editor.segment));
});
for (const name of ["copy", "cut"]) {
  on(name, (event, row) => {
    const field = [row.field, row.node.querySelector(".source")].find((each) => each.contains(getSelection().anchorNode));
    if (!field || getSelection().isCollapsed) return;
    event.preventDefault();
    copy(event.clipboardData, field);
    if (name === "cut" && field === row.field) editor.insert([]);
  });
}

byId("download").addEventListener("click", () => editor.download());
byId("next-warning").addEventListener("click", () => editor.current && editor.nextWarning());
byId("find").addEventListener("input", () => editor.list.arrange());
for (const id of ["order", "filter"]) {
  byId(id).addEventListener("change", () => {
    sessionStorage.setItem("order", byId("order").value);
    editor.list.arrange();
    list.scrollTop = 0;
    editor.goTo(editor.list.order[0]);
  });
}
onSubmit("replace-form", ({ replacement }) => byId("find").value && editor.replaceAll(byId("find").value, replacement.value));
onSubmit("concordance-form", ({ text }) => showConcordance(editor.project, text.value));
onSubmit("term-form", async ({ source, target }) => {
  await addTerm(editor.project, { source: source.value, target: target.value });
  source.value = target.value = "";
  editor.goTo(editor.current.number);
});
addEventListener("pagehide", () => editor?.project.leave());
for (const name of ["online", "focus"]) addEventListener(name, () => editor?.project.sync());
