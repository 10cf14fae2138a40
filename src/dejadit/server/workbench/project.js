// An open file: its segments, kept in step with the server.

import { call } from "./api.js";
import { byId, element, pause, say } from "./dom.js";
import { drawStatus, drawTarget, newRow, readParts, targetOf } from "./row.js";

const BLOCK = 50; // Rows that the browser lays out together, and only when they are in view.
const POLL = 400;
const SAVE_AFTER = 600;

export class Project {
  segments = new Map();
  rows = new Map();
  order = [];
  closed = false;
  #revision = 0;
  #drafts; // Edits that the server does not have yet. They outlast a reload in localStorage.
  #queue = Promise.resolve(); // Calls go one at a time, so that a late answer undoes nothing.
  #timer;
  #polling = false;

  constructor(id) {
    this.path = `jobs/${id}`;
    this.#drafts = new Map(JSON.parse(localStorage.getItem(this.path)) ?? []);
    byId("segments").replaceChildren();
  }

  async open() {
    await this.flush();
    while (!this.closed && this.job.state === "queued") {
      await pause(POLL / 2);
      await this.flush();
    }
  }

  edited(number) {
    this.#drafts.set(number, readParts(targetOf(this.rows.get(number))));
    this.#keepDrafts();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), SAVE_AFTER);
  }

  confirm(number) {
    const target = readParts(targetOf(this.rows.get(number)));
    const draft = this.#drafts.get(number);
    return this.#inTurn(async () => {
      await call("PUT", `${this.path}/segments/${number}`, { target, confirm: true });
      this.#forget(number, draft);
      await this.#fetchChanges();
    });
  }

  flush() {
    return this.#inTurn(async () => {
      let refusal;
      for (const [number, target] of [...this.#drafts]) {
        await call("PUT", `${this.path}/segments/${number}`, { target })
          .then(() => this.#forget(number, target), (error) => (refusal = error));
      }
      await this.#fetchChanges();
      if (refusal) throw new Error(`An edit is not saved yet. ${refusal.message}`);
    });
  }

  sort(key) {
    const rank = (segment) => (key === "number" ? 0 : segment.confidence ?? 2);
    const sorted = [...this.segments.values()].sort((a, b) => rank(a) - rank(b) || a.number - b.number);
    this.order = sorted.map((segment) => segment.number);
    const blocks = [];
    for (let start = 0; start < this.order.length; start += BLOCK) {
      const rows = this.order.slice(start, start + BLOCK).map((number) => this.rows.get(number));
      blocks.push(element("div", { className: "block", role: "none" }, ...rows));
    }
    byId("segments").replaceChildren(...blocks);
  }

  #inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  #forget(number, saved) {
    if (this.#drafts.get(number) === saved) this.#drafts.delete(number);
    this.#keepDrafts();
  }

  #keepDrafts() {
    if (this.#drafts.size) localStorage.setItem(this.path, JSON.stringify([...this.#drafts]));
    else localStorage.removeItem(this.path);
  }

  async #fetchChanges() {
    const { job, segments } = await call("GET", `${this.path}/segments?since=${this.#revision}`);
    if (this.closed) return;
    [this.job, this.#revision] = [job, job.revision];
    for (const segment of segments) this.#draw(segment);
    if (this.order.length < this.rows.size) this.sort(byId("order").value);
    this.#drawProgress();
    if (job.state === "failed") say(job.outcome.error);
    if (job.state === "running" && !this.#polling) this.#poll();
  }

  async #poll() {
    this.#polling = true;
    while (!this.closed && this.job.state === "running") {
      await pause(POLL);
      await this.#inTurn(() => this.#fetchChanges()).catch((error) => say(error.message));
    }
    this.#polling = false;
  }

  #draw(segment) {
    if (segment.source.every((part) => typeof part === "string" && !part.trim())) return;
    const { number } = segment;
    const before = this.segments.get(number);
    if (!before) this.rows.set(number, newRow(segment, this.job));
    const row = this.rows.get(number);
    this.segments.set(number, segment);
    drawStatus(row, segment);
    const typing = segment.state !== "machine" && targetOf(row) === document.activeElement;
    if (before && (typing || this.#drafts.has(number))) return;
    drawTarget(row, { ...segment, target: this.#drafts.get(number) ?? segment.target });
    const changed = before?.target.length && JSON.stringify(before.target) !== JSON.stringify(segment.target);
    row.classList.toggle("improved", Boolean(changed) && segment.state === "machine");
  }

  #drawProgress() {
    const { name, source, target, segments, translated, confirmed, state } = this.job;
    const [done, all, what] = state === "running"
      ? [translated, segments, "translated"] : [confirmed, this.rows.size, "confirmed"];
    document.title = byId("title").textContent = name;
    byId("pair").textContent = `${source} → ${target}`;
    Object.assign(byId("progress"), { max: all || 1, value: done });
    byId("count").textContent = `${done.toLocaleString("en")} of ${all.toLocaleString("en")} ${what}`;
  }
}
