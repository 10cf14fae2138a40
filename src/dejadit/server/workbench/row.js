// One segment on the page, and reading its target back.

import { element, percent } from "./dom.js";

const LOW_CONFIDENCE = 0.5;
const WORDS = /([\p{L}\p{M}\p{N}]+)/u;
const ORIGINS = { exact: "Exact", adapted: "Adapted", plain: "Model" };
const STATES = { kept: "From file", locked: "Locked", edited: "Edited", confirmed: "✓ Confirmed" };

export function chip(segment, place) {
  const { label, markup } = segment.tags[place];
  const node = element("span", { className: "tag", contentEditable: "false", title: markup }, label);
  node.dataset.tag = place;
  return node;
}

function nodes(segment, parts, taken = []) {
  const marked = (word) => (taken.includes(word) ? element("mark", {}, word) : word);
  return parts.flatMap((part) =>
    typeof part === "number" ? chip(segment, part) : taken.length ? part.split(WORDS).map(marked) : part);
}

export function newRow(segment, job) {
  const row = element("div", { className: "segment", role: "listitem" },
    element("span", { className: "number" }, segment.number),
    element("div", { className: "source", dir: "auto", lang: job.source }, ...nodes(segment, segment.source)),
    element("div", {
      className: "target", dir: direction(job.target), lang: job.target, role: "textbox", tabIndex: -1,
      ariaLabel: `Translation of segment ${segment.number}`,
      contentEditable: segment.state === "locked" ? "false" : "true",
    }),
    element("div", { className: "status" }));
  row.dataset.number = segment.number;
  return row;
}

// By the language, since a Hebrew sentence may well start with a Latin name.
const directions = new Map();
function direction(language) {
  if (!directions.has(language)) {
    const locale = new Intl.Locale(language);
    directions.set(language, (locale.getTextInfo?.() ?? locale.textInfo)?.direction ?? "auto");
  }
  return directions.get(language);
}

export const targetOf = (row) => row.children[2];

export function drawTarget(row, segment) {
  targetOf(row).replaceChildren(...nodes(segment, segment.target, segment.taken));
}

export function drawStatus(row, segment) {
  const label = STATES[segment.state] ?? ORIGINS[segment.origin] ?? "Waiting";
  const kind = segment.state === "machine" ? segment.origin : segment.state;
  const sureness = segment.confidence === null ? [] : [element("span", {
    className: segment.confidence < LOW_CONFIDENCE ? "low" : "", title: "Confidence",
  }, percent(segment.confidence))];
  row.children[3].replaceChildren(element("span", { className: `pill ${kind}` }, label), ...sureness);
  row.classList.toggle("due", segment.due);
  while (row.children[4]) row.children[4].remove();
  row.append(...segment.warnings.map((text) => element("div", { className: "warning" }, `⚠ ${text}`)));
  const about = [segment.context, segment.note, segment.limit && `At most ${segment.limit} characters`].filter(Boolean);
  if (about.length) row.append(element("div", { className: "about" }, about.join(" · ")));
}

export function readParts(node) {
  return [...node.childNodes].flatMap((child) => {
    if (child.nodeType === Node.TEXT_NODE) return child.data || [];
    if (child.dataset.tag) return Number(child.dataset.tag);
    // A browser keeps a last <br> only to give an empty line its height.
    return child.tagName === "BR" ? (child.nextSibling ? "\n" : []) : readParts(child);
  });
}
