// Parts in an editable element, and back. The browser handles typing; the rest is done on parts.

import { element } from "./dom.js";
import { items, tidy } from "./parts.js";

// In Japanese, a run of kanji or of katakana is a word.
const WORDS = /(\p{sc=Han}+|[\p{sc=Katakana}ー]+|(?:(?![\p{sc=Han}\p{sc=Katakana}\p{sc=Hiragana}])[\p{L}\p{M}\p{N}])+)/u;
const CLIPBOARD = "application/x-dejadit-parts";

function atom(className, label, title, value) {
  const node = element("span", { className, contentEditable: "false", title }, label);
  node.dataset.part = JSON.stringify(value);
  return node;
}

export function nodes(segment, parts, taken = []) {
  const marked = (word) => (taken.includes(word) ? element("mark", { title: "Show its match" }, word) : word);
  const text = (run) => (taken.length ? run.split(WORDS).map(marked) : [run]);
  return parts.flatMap((part) => {
    if (typeof part === "number") return [atom("tag", segment.tags[part].label, segment.tags[part].markup, part)];
    return part.split("\n").flatMap((run, n) => [...(n ? [atom("break", "↵", "Line break", "\n"), element("br")] : []), ...text(run)]);
  }).filter(Boolean);
}

/** A last <br> gives an empty line its height, and the caret a place after a tag. */
export function draw(field, segment, parts, taken) {
  field.replaceChildren(...nodes(segment, parts, taken), element("br"));
}

function partsIn(node) {
  return [...node.childNodes].flatMap((child) => {
    if (child.nodeType === Node.TEXT_NODE) return [child.data];
    return child.dataset?.part ? [JSON.parse(child.dataset.part)] : partsIn(child);
  });
}

export const read = (field) => tidy(partsIn(field));

/** The selection, counted in items; or the field's end, if it is elsewhere. */
export function selected(field) {
  const selection = getSelection();
  const size = (node, offset) => {
    const range = document.createRange();
    range.setStart(field, 0);
    range.setEnd(node, offset);
    return items(partsIn(range.cloneContents())).length;
  };
  if (!selection.rangeCount || !field.contains(selection.anchorNode) || !field.contains(selection.focusNode)) {
    return Array(2).fill(items(read(field)).length);
  }
  const range = selection.getRangeAt(0);
  return [size(range.startContainer, range.startOffset), size(range.endContainer, range.endOffset)];
}

export function placeCaret(field, place = Infinity) {
  const walk = (parent) => {
    for (const [index, child] of [...parent.childNodes].entries()) {
      const isText = child.nodeType === Node.TEXT_NODE;
      if (isText && place <= child.length) return [child, place];
      if (child.dataset?.part && place === 0) return [parent, index];
      place -= isText ? child.length : Number(Boolean(child.dataset?.part));
      const inner = !isText && !child.dataset?.part && walk(child);
      if (inner) return inner;
    }
    return null;
  };
  const [node, offset] = walk(field) ?? [field, field.childNodes.length - Number(field.lastChild?.nodeName === "BR")];
  getSelection().collapse(node, offset);
}

/** The parts with a range replaced, and where the caret then belongs. */
export function spliced(parts, range, inserted) {
  const [start, end] = range;
  const [all, added] = [items(parts), items(tidy(inserted))];
  return { parts: tidy([...all.slice(0, start), ...added, ...all.slice(end)]), caret: start + added.length };
}

export function copy(data, field) {
  const parts = tidy(items(read(field)).slice(...selected(field)));
  data.setData(CLIPBOARD, JSON.stringify(parts));
  data.setData("text/plain", parts.filter((part) => typeof part === "string").join(""));
}

/** Tags are taken only if this segment has them. */
export function pasted(data, segment) {
  const own = data.getData(CLIPBOARD);
  if (!own) return [data.getData("text/plain").replace(/\r\n?/g, "\n")];
  return JSON.parse(own).filter((part) => typeof part === "string" || part < segment.tags.length);
}
