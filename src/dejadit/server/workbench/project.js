// The one owner of an open file's state. It knows nothing of the page, which listens to it.

import { request } from "./api.js";
import { Drafts } from "./drafts.js";
import { isEmpty, same } from "./parts.js";

const SAVE_AFTER = 500;
const WHILE_RUNNING = 400;
const WHILE_IDLE = 2000;

export class Project {
  segments = new Map();
  job;
  memories = [];
  glossaries = [];
  /** Why the last try to reach the server failed, or null. */
  failure = null;
  #drafts; // By number: target, version, confirm; and refusal or isInConflict, if it is stuck.
  #revision = 0;
  #queue = Promise.resolve(); // Calls go one at a time, so that a late answer undoes nothing.
  #timer;
  #isClosed = false;
  #listener;

  /** The listener is told the numbers of the segments that have changed. */
  constructor(id, listener) {
    this.path = `jobs/${id}`;
    this.#drafts = new Drafts(id);
    this.#listener = listener;
  }

  close() {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#inTurn(() => this.#send()).catch(() => {}).finally(() => this.leave());
  }

  leave() {
    this.#drafts.keep(true);
  }

  draft = (number) => this.#drafts.get(number);
  target = (number) => this.#drafts.get(number)?.target ?? this.segments.get(number).target;
  version = (number) => this.#drafts.get(number)?.version ?? this.segments.get(number).version;

  get unsaved() {
    return [...this.#drafts.keys()];
  }

  /** `version` is that of the text which was on the screen. */
  edit(number, target, version, confirm = false) {
    this.editAll([{ number, target, version, confirm }]);
  }

  editAll(edits) {
    for (const { number, target, version, confirm } of edits) {
      const earlier = this.#drafts.get(number);
      this.#drafts.set(number, { target, confirm, version: earlier?.version ?? version, isInConflict: earlier?.isInConflict });
    }
    this.#changed(edits.map(({ number }) => number));
    this.#syncIn(SAVE_AFTER);
  }

  resolve(number, keepsOwn) {
    const { target } = this.#drafts.get(number);
    this.#drafts.delete(number);
    if (keepsOwn) this.edit(number, target, this.segments.get(number).version);
    else this.#changed([number]);
  }

  /** Sends the drafts, and fetches the changes. It never fails, but may set `failure`. */
  sync() {
    return this.#inTurn(async () => {
      if (this.#isClosed) return;
      this.#changed(this.#drafts.adopt());
      const refusal = await this.#send().then(() => null, (error) => error);
      this.failure = await this.#fetch().then(() => refusal, (error) => error);
      this.#changed([]);
      const isBusy = ["queued", "running"].includes(this.job?.state) && !this.failure;
      const hasMore = !this.failure && [...this.#drafts.values()].some(isToSend);
      this.#syncIn(hasMore ? SAVE_AFTER : isBusy ? WHILE_RUNNING : WHILE_IDLE);
    });
  }

  #syncIn(milliseconds) {
    clearTimeout(this.#timer);
    if (!this.#isClosed) this.#timer = setTimeout(() => this.sync(), milliseconds);
  }

  #inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  #changed(numbers) {
    this.#drafts.keep(this.#isClosed);
    if (!this.#isClosed) this.#listener(numbers.filter((number) => this.segments.has(number)));
  }

  async #send() {
    for (const number of this.unsaved) {
      const draft = this.#drafts.get(number);
      if (!draft || !isToSend(draft)) continue;
      const { target, confirm, version } = draft;
      try {
        const reply = await request("PUT", `${this.path}/segments/${number}`, { target, confirm, version }, false);
        this.#saved(number, draft, Number(reply.headers.get("X-Version")));
      } catch (error) {
        if (![400, 409, 422].includes(error.status)) throw error;
        this.#refused(number, draft, error);
      }
      this.#changed([number]);
    }
  }

  #saved(number, draft, version) {
    const [latest, segment] = [this.#drafts.get(number), this.segments.get(number)];
    if (latest === draft) this.#drafts.delete(number);
    else if (latest) latest.version = version;
    if (!segment) return;
    const state = draft.confirm ? "confirmed" : "edited";
    const first = segment.first ?? segment.target;
    this.segments.set(number, { ...segment, target: draft.target, version, state, first, taken: [], confidence: null });
  }

  /** If it cannot be confirmed, it is still saved. */
  #refused(number, draft, error) {
    const latest = this.#drafts.get(number);
    if (error.status === 409 && latest) latest.isInConflict = true;
    else if (latest === draft && draft.confirm) this.#drafts.set(number, { ...draft, confirm: false });
    else if (latest === draft) draft.refusal = error.message;
    if (error.status !== 409) this.#listener([], `Segment ${number}: ${error.message}`);
  }

  async #fetch() {
    const reply = await request("GET", `${this.path}/segments?since=${this.#revision}`, undefined, !this.job);
    const { job, segments, memories, glossaries } = await reply.json();
    Object.assign(this, { job, memories, glossaries });
    this.#revision = job.revision;
    const shown = segments.filter((segment) => !isEmpty(segment.source));
    for (const segment of shown) {
      this.segments.set(segment.number, segment);
      const draft = this.#drafts.get(segment.number);
      if (segment.state === "locked" || (draft?.isInConflict && same(draft.target, segment.target))) {
        this.#drafts.delete(segment.number);
      }
    }
    this.#changed(shown.map((segment) => segment.number));
  }
}

const isToSend = (draft) => !draft.isInConflict && !draft.refusal;
