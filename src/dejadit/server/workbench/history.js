// Undo and redo, for each segment on its own. The first step is the machine's or the file's text.

import { same } from "./parts.js";

const ONE_STEP = 800; // Typing with no longer pause is undone at once.

export class History {
  #steps = new Map();
  #last = { number: 0, time: 0 };

  #of(segment) {
    if (!this.#steps.has(segment.number)) this.#steps.set(segment.number, { past: segment.first ? [segment.first] : [], future: [] });
    return this.#steps.get(segment.number);
  }

  record(segment, before, isTyping) {
    const steps = this.#of(segment);
    const goesOn = isTyping && this.#last.number === segment.number && Date.now() - this.#last.time < ONE_STEP;
    if (!goesOn) steps.past.push(before);
    steps.future = [];
    this.#last = { number: segment.number, time: isTyping ? Date.now() : 0 };
  }

  /** The parts one step back or forward, if there are any. */
  step(segment, now, isBack) {
    const steps = this.#of(segment);
    const [from, to] = isBack ? [steps.past, steps.future] : [steps.future, steps.past];
    while (from.length && same(from.at(-1), now)) from.pop();
    if (from.length) to.push(now);
    this.#last.time = 0;
    return from.pop();
  }
}
