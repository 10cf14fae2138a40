// One segment on the page.

import { button, element, percent } from "./dom.js";
import { draw, nodes, read } from "./field.js";
import { same } from "./parts.js";

const LOW_CONFIDENCE = 0.5;
const ORIGINS = { exact: "Exact", adapted: "Adapted", plain: "Model" };
const STATES = { kept: "From file", locked: "Locked", edited: "Edited", confirmed: "✓ Confirmed" };

// By the language, since a Hebrew sentence may well start with a Latin name.
const directions = new Map();
function direction(language) {
  if (!directions.has(language)) {
    const locale = /** @type {any} */ (new Intl.Locale(language));
    directions.set(language, (locale.getTextInfo?.() ?? locale.textInfo)?.direction ?? "auto");
  }
  return directions.get(language);
}

export class Row {
  /** That of the text on the screen, which may be older than the project's. */
  version = 0;
  /** While the person is at work in it, a new translation waits. */
  isHeld = false;
  #project;
  #taken = "";
  #remarked = JSON.stringify([[], null]);

  constructor(project, number, isReadOnly) {
    const [segment, { source, target }] = [project.segments.get(number), project.job];
    const isFixed = isReadOnly || segment.state === "locked";
    this.#project = project;
    this.number = number;
    this.field = element("div", {
      className: "target", dir: direction(target), lang: target, role: "textbox", tabIndex: -1,
      ariaLabel: `Translation of segment ${number}`, ariaReadOnly: String(isFixed), contentEditable: String(!isFixed),
    });
    const plural = segment.plural !== null && `Plural form for ${segment.plural}`;
    const about = [segment.context, segment.note, plural, segment.limit && `At most ${segment.limit} characters`].filter(Boolean);
    this.status = element("div", { className: "status" });
    this.remarks = element("div", { className: "remarks" });
    this.node = element("div", { className: "segment", role: "listitem" },
      element("span", { className: "number" }, number),
      element("div", { className: "source", dir: "auto", lang: source }, ...nodes(segment, segment.source)),
      this.field, this.status, about.length > 0 && element("div", { className: "about" }, about.join(" · ")), this.remarks);
    this.node.dataset.number = number;
  }

  /** Returns whether it drew the text anew. */
  update() {
    const [segment, draft] = [this.#project.segments.get(this.number), this.#project.draft(this.number)];
    const target = this.#project.target(this.number);
    const isCurrent = same(read(this.field), target);
    const taken = draft ? [] : segment.taken;
    const isDrawn = !this.isHeld && !(isCurrent && this.#taken === taken.join());
    if (isDrawn) {
      const isImproved = !isCurrent && segment.state === "machine" && !draft && this.field.textContent;
      this.node.classList.toggle("improved", Boolean(isImproved));
      draw(this.field, segment, target, taken);
      this.#taken = taken.join();
    }
    if (isCurrent || isDrawn) this.version = this.#project.version(this.number);
    this.#drawStatus(segment, draft, isCurrent || isDrawn);
    return isDrawn;
  }

  #drawStatus(segment, draft, isCurrent) {
    const kind = draft ? "unsaved" : segment.state === "machine" ? segment.origin : segment.state;
    const own = segment.state === "kept" && segment.is_draft ? "Draft in file" : STATES[segment.state];
    const label = draft ? (this.#project.failure || draft.isInConflict || draft.refusal ? "Not saved" : "Saving…")
      : !isCurrent ? "Newer text" : own ?? ORIGINS[segment.origin] ?? "Waiting";
    const sureness = !draft && segment.confidence !== null && element("span", {
      className: segment.confidence < LOW_CONFIDENCE ? "low" : "", title: "Confidence",
    }, percent(segment.confidence));
    this.status.replaceChildren(element("span", { className: `pill ${kind}` }, label), sureness || "");
    this.node.classList.toggle("due", segment.due);
    this.#drawRemarks(segment, draft);
  }

  /** Only when they change: a button that is made anew loses the focus, and a click that has begun on it. */
  #drawRemarks(segment, draft) {
    const warnings = [...(draft?.refusal ? [draft.refusal] : []), ...segment.warnings];
    const theirs = draft?.isInConflict ? segment.target : null;
    const remarked = JSON.stringify([warnings, theirs]);
    if (remarked === this.#remarked) return;
    this.#remarked = remarked;
    const remarks = warnings.map((text) => element("div", { className: "warning" }, `⚠ ${text}`));
    this.remarks.replaceChildren(...(theirs ? [this.#conflict(segment)] : []), ...remarks);
  }

  #conflict(segment) {
    const resolve = (keepsOwn) => () => {
      this.isHeld = false;
      this.#project.resolve(this.number, keepsOwn);
    };
    return element("div", { className: "conflict" },
      element("div", {}, "Someone else has saved this meanwhile: ", element("q", { dir: "auto" }, ...nodes(segment, segment.target))),
      button("Keep mine", resolve(true)), button("Take theirs", resolve(false)));
  }
}
