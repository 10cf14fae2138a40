// The open file on the page, and what a person can do with it. `input.js` ties that to the keys.

import { download } from "./api.js";
import { byId, count, say, show } from "./dom.js";
import { draw, placeCaret, read, selected, spliced } from "./field.js";
import { History } from "./history.js";
import { isOpen, List } from "./list.js";
import { clearPanel, showMatches, showTerms, suggestTerms } from "./panel.js";
import { hasItsTags, isEmpty, same, tagsOf, tidy } from "./parts.js";
import { Project } from "./project.js";
import { drawProgress, drawSaving } from "./toolbar.js";

export class Editor {
  /** The row that the person is in. */
  current;
  #history = new History();
  #isArranged = false;
  #job;

  constructor(id, isReadOnly) {
    this.project = new Project(id, (numbers, message) => this.#changed(numbers, message));
    this.list = new List(this.project, isReadOnly);
    clearPanel();
    byId("order").value = sessionStorage.getItem("order") ?? "number";
    [byId("filter").value, byId("find").value] = ["All", ""];
  }

  async open() {
    await this.project.sync();
    if (!this.project.job) throw this.project.failure;
    await showTerms(this.project);
  }

  #changed(numbers, message) {
    const { project, list } = this;
    if (message) say(message, true);
    drawSaving(project);
    if (!project.job) return;
    for (const number of new Set([...numbers, ...project.unsaved])) this.#update(list.rows.get(number));
    if (this.#job === project.job) return;
    this.#job = project.job;
    drawProgress(project);
    list.countFilters();
    if (this.#isArranged) return;
    show("editor");
    if (!project.segments.size) return;
    this.#isArranged = true;
    list.arrange();
    this.goTo(list.order.find((number) => isOpen(project.segments.get(number))) ?? list.order[0]);
  }

  #update(row) {
    if (row?.update() && row.field === document.activeElement) placeCaret(row.field);
  }

  enter(row) {
    if (row === this.current) return;
    const left = this.current;
    // Only the current row is a tab stop, so that Tab reaches the panel.
    for (const each of [left, row].filter(Boolean)) {
      each.node.classList.toggle("current", each === row);
      each.field.tabIndex = each === row ? 0 : -1;
    }
    this.current = row;
    if (left) this.release(left);
    this.#showMatches();
  }

  release(row) {
    row.isHeld = false;
    this.#update(row);
  }

  #showMatches() {
    showMatches(this.project, this.current.number, (match) => this.take(match));
  }

  goTo(number) {
    const row = this.list.reach(number);
    if (!row) return;
    row.field.focus({ preventScroll: true });
    this.enter(row);
    placeCaret(row.field);
    row.node.scrollIntoView({ block: "nearest" });
  }

  step(by) {
    this.goTo(this.list.order[this.list.order.indexOf(this.current.number) + by]);
  }

  #next(isWanted, goesRound) {
    const [{ order }, here] = [this.list, this.list.order.indexOf(this.current.number) + 1];
    return [...order.slice(here), ...(goesRound ? order.slice(0, here) : [])].find((n) => isWanted(this.project.segments.get(n)));
  }

  nextWarning() {
    const number = this.#next((segment) => segment.warnings.length, true);
    if (number) this.goTo(number);
    else say("No segment that is shown has a warning.");
  }

  get segment() {
    return this.project.segments.get(this.current.number);
  }

  get canEdit() {
    return this.current.field.isContentEditable;
  }

  /** After the browser has changed the field. */
  typed(before) {
    const [row, parts] = [this.current, read(this.current.field)];
    if (same(parts, before)) return;
    this.#history.record(this.segment, before, true);
    this.project.edit(row.number, parts, row.version);
  }

  #put(parts, caret) {
    const row = this.current;
    row.isHeld = true;
    draw(row.field, this.segment, parts);
    row.field.focus({ preventScroll: true });
    placeCaret(row.field, caret);
    this.project.edit(row.number, parts, row.version);
  }

  insert(inserted, range = selected(this.current.field)) {
    if (!this.canEdit) return;
    const before = read(this.current.field);
    const { parts, caret } = spliced(before, range, inserted);
    this.#history.record(this.segment, before, false);
    this.#put(parts, caret);
  }

  insertMissingTag() {
    const present = tagsOf(read(this.current.field));
    const missing = tagsOf(this.segment.source).find((tag) => !present.includes(tag));
    if (missing !== undefined) this.insert([missing], Array(2).fill(selected(this.current.field)[1]));
  }

  take(match) {
    if (match) this.insert([match.target], [0, Infinity]);
  }

  undo(isBack) {
    const parts = this.canEdit && this.#history.step(this.segment, read(this.current.field), isBack);
    if (parts) this.#put(parts);
  }

  /** What is on the screen at this moment is what is confirmed. */
  async confirm() {
    const [row, parts] = [this.current, read(this.current.field)];
    if (this.canEdit) {
      if (isEmpty(parts)) return say("The translation is empty.");
      if (!hasItsTags(this.segment, parts)) return say("The translation needs each of the source's tags once.");
      this.project.edit(row.number, parts, row.version, true);
    }
    this.goTo(this.#next(isOpen, false));
    await this.project.sync();
    if (this.current === row) this.release(row);
    this.#showMatches();
    return suggestTerms(this.project, row.number);
  }

  /** In the translations that are shown. Each can be undone in its own row. */
  replaceAll(text, replacement) {
    const edits = this.list.order.flatMap((number) => {
      const [segment, before] = [this.project.segments.get(number), this.project.target(number)];
      const target = tidy(before.map((part) => (typeof part === "string" ? part.replaceAll(text, () => replacement) : part)));
      if (segment.state === "locked" || same(target, before)) return [];
      this.#history.record(segment, before, false);
      return [{ number, target, version: segment.version, confirm: false }];
    });
    if (this.current) this.current.isHeld = false;
    this.project.editAll(edits);
    say(`Replaced in ${count(edits.length)} of the segments shown.`);
  }

  /** Nothing blocks it, but the person is told what the file will lack. */
  async download() {
    const { project } = this;
    await project.sync();
    if (this.current) this.release(this.current);
    const edited = [...project.segments.values()].filter((segment) => segment.state === "edited");
    const doubts = Object.entries({
      "not saved": project.unsaved,
      empty: edited.filter((segment) => isEmpty(segment.target)).map(({ number }) => number),
      "with wrong tags, which go to the end": edited.filter((s) => !isEmpty(s.target) && !hasItsTags(s, s.target)).map(({ number }) => number),
    }).filter(([, numbers]) => numbers.length).map(([what, numbers]) => `${count(numbers.length)} ${what} (segment ${numbers.slice(0, 5).join(", ")})`);
    if (doubts.length) say(`In this download: ${doubts.join("; ")}.`, true);
    await download(`${project.path}/result`);
  }
}
