// Beside the segments: matches, the concordance, and adding a term.

import { call } from "./api.js";
import { byId, element, percent } from "./dom.js";

const RUNS = { same: "span", match: "del", input: "ins" };
const line = (...children) => element("div", { dir: "auto" }, ...children);
const card = (...children) => element("div", { className: "card" }, ...children);
const orElse = (cards, text) => (cards.length ? cards : [element("p", { className: "quiet" }, text)]);
let latest = 0;

export async function showMatches(path, number) {
  const asked = ++latest;
  const matches = await call("GET", `${path}/segments/${number}/matches`);
  if (asked !== latest) return;
  const cards = matches.map((match) => card(
    element("span", { className: match.used ? "pill adapted" : "pill" }, percent(match.score), match.used ? " · used" : ""),
    line(...match.difference.map(([kind, text]) => element(RUNS[kind], {}, text))),
    line(match.target)));
  byId("matches").replaceChildren(...orElse(cards, "The memory has nothing like this segment."));
}

export async function showConcordance(path, text) {
  const units = await call("GET", `${path}/concordance?${new URLSearchParams({ text })}`);
  const wanted = new RegExp(`(${text.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "iu");
  const marked = (side) => side.split(wanted).map((run, n) => (n % 2 ? element("mark", {}, run) : run));
  const cards = units.map((unit) => card(line(...marked(unit.source)), line(...marked(unit.target))));
  byId("concordance").replaceChildren(...orElse(cards, "No unit holds that text."));
}
