// Edits that the server does not have yet. They outlast the tab, in localStorage.
// Each tab has an entry of its own, and takes over those of tabs that are gone.

const GONE_AFTER = 150_000; // A hidden tab's timers may run only once a minute.

export class Drafts extends Map {
  #prefix;
  #name;

  constructor(job) {
    super();
    this.#prefix = `jobs/${job}`;
    this.#name = `${this.#prefix}/${Math.random()}`;
  }

  keep(isLeaving = false) {
    const entry = { seen: isLeaving ? 0 : Date.now(), drafts: [...this] };
    if (this.size) localStorage.setItem(this.#name, JSON.stringify(entry));
    else localStorage.removeItem(this.#name);
  }

  /** Returns the numbers of the segments that it has taken over. */
  adopt() {
    const taken = [];
    for (const name of Object.keys(localStorage)) {
      if (!name.startsWith(this.#prefix) || name === this.#name) continue;
      const stored = JSON.parse(localStorage.getItem(name));
      // An earlier release kept a plain list of targets.
      const entry = Array.isArray(stored) ? { seen: 0, drafts: stored.map(([n, target]) => [n, { target }]) } : stored;
      if (!entry || Date.now() - entry.seen < GONE_AFTER) continue;
      const left = entry.drafts.filter(([number]) => this.has(number));
      for (const [number, draft] of entry.drafts.filter(([number]) => !this.has(number))) {
        this.set(number, draft);
        taken.push(number);
      }
      this.keep();
      if (left.length) localStorage.setItem(name, JSON.stringify({ seen: 0, drafts: left }));
      else localStorage.removeItem(name);
    }
    return taken;
  }
}
