// Which segments are shown, in which order. Rows are made only when they come near the view.

import { byId, count, element } from "./dom.js";
import { isEmpty, textOf } from "./parts.js";
import { Row } from "./row.js";

const BLOCK = 50;
const machine = (origin) => (segment) => segment.state === "machine" && segment.origin === origin;
export const isOpen = (segment) => !["confirmed", "locked"].includes(segment.state);
const FILTERS = {
  All: () => true,
  Unconfirmed: isOpen,
  "With warnings": (segment) => segment.warnings.length > 0,
  Empty: (segment) => !segment.due && isEmpty(segment.target),
  Edited: (segment) => segment.state === "edited",
  Confirmed: (segment) => segment.state === "confirmed",
  "From file": (segment) => segment.state === "kept",
  Exact: machine("exact"),
  Adapted: machine("adapted"),
  Model: machine("plain"),
};
byId("filter").append(...Object.keys(FILTERS).map((value) => element("option", { value }, value)));

export class List {
  rows = new Map();
  order = [];
  #project;
  #isReadOnly;
  #blocks = [];
  #observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) this.#fill(this.#blocks.indexOf(target));
  }, { root: byId("segments"), rootMargin: "3000px" });

  constructor(project, isReadOnly) {
    this.#project = project;
    this.#isReadOnly = isReadOnly;
    byId("segments").replaceChildren();
  }

  /** Only when the person asks, so that no row moves or goes while they work. */
  arrange() {
    const [wanted, order] = [byId("find").value.toLowerCase(), byId("order").value];
    const holds = (parts) => textOf(parts).toLowerCase().includes(wanted);
    const rank = (segment) => (order === "number" ? 0 : segment.confidence ?? 2);
    this.order = [...this.#project.segments.values()]
      .filter(FILTERS[byId("filter").value])
      .filter((segment) => !wanted || holds(segment.source) || holds(this.#project.target(segment.number)))
      .sort((a, b) => rank(a) - rank(b) || a.number - b.number)
      .map((segment) => segment.number);
    this.#observer.disconnect();
    this.#blocks = Array.from({ length: Math.ceil(this.order.length / BLOCK) }, () => element("div", { className: "block", role: "none" }));
    byId("segments").replaceChildren(...this.#blocks);
    for (const block of this.#blocks) this.#observer.observe(block);
    this.#fill(0);
    byId("found").textContent = wanted || byId("filter").value !== "All" ? `${count(this.order.length)} shown` : "";
  }

  /** The row, on the page; or nothing, if it is filtered out. */
  reach(number) {
    const place = this.order.indexOf(number);
    if (place >= 0) this.#fill(Math.floor(place / BLOCK));
    return place < 0 ? undefined : this.rows.get(number);
  }

  countFilters() {
    const segments = [...this.#project.segments.values()];
    for (const option of byId("filter").options) {
      const label = `${option.value} (${count(segments.filter(FILTERS[option.value]).length)})`;
      if (option.textContent !== label) option.textContent = label;
    }
  }

  #fill(index) {
    const block = this.#blocks[index];
    if (!block || block.firstChild) return;
    for (const number of this.order.slice(index * BLOCK, (index + 1) * BLOCK)) {
      if (!this.rows.has(number)) this.rows.set(number, new Row(this.#project, number, this.#isReadOnly));
      this.rows.get(number).update();
      block.append(this.rows.get(number).node);
    }
  }
}
