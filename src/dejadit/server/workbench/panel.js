// Beside the segments: matches, the concordance, and terms.

import { call, named, request } from "./api.js";
import { button, byId, count, element, pattern, percent, quiet, say } from "./dom.js";

const RUNS = { same: "span", match: "del", input: "ins" };
const line = (...children) => element("div", { dir: "auto" }, ...children);
const card = (...children) => element("div", { className: "card" }, ...children);
const orElse = (cards, text) => (cards.length ? cards : [element("p", { className: "quiet" }, text)]);
let shown = { matches: [], loading: Promise.resolve() };

export function clearPanel() {
  for (const id of ["matches", "concordance", "suggested", "terms"]) byId(id).replaceChildren();
}

/** The current segment's matches, once they have come. */
export const matches = () => shown.loading.then(() => shown.matches);

export function showMatches(project, number, take) {
  const own = (shown = { matches: [], loading: Promise.resolve() });
  own.loading = call("GET", `${project.path}/segments/${number}/matches`).then((found) => {
    if (own !== shown) return;
    own.matches = found;
    const cards = found.map((match, n) => card(
      element("span", { className: match.used ? "pill adapted" : "pill" }, percent(match.score), match.used ? " · used" : ""),
      line(...match.difference.map(([kind, text]) => element(RUNS[kind], {}, text))),
      element("div", { dir: "auto", className: "match-target" }, match.target),
      element("div", { className: "actions" }, button(`Use (Alt+${n + 1})`, () => take(match)),
        element("a", { href: `#${named("memories", match.memory)}/${encodeURIComponent(match.source)}` }, `Open in ${match.memory}`))));
    byId("matches").replaceChildren(...orElse(cards, "The memory has nothing like this segment."));
  }, () => byId("matches").replaceChildren(quiet("The matches cannot be fetched.")));
}

export async function pointAt(word) {
  const found = (await matches()).map((match) => match.used && match.target.includes(word));
  for (const [n, node] of [...byId("matches").children].entries()) node.classList.toggle("pointed", Boolean(found[n]));
  byId("matches").querySelector(".pointed")?.scrollIntoView({ block: "nearest" });
}

export async function showConcordance(project, text) {
  const reply = await request("GET", `${project.path}/concordance?${new URLSearchParams({ text })}`);
  const [units, total] = [await reply.json(), Number(reply.headers.get("X-Count"))];
  const marked = (side) => side.split(pattern(text.trim(), "iu")).map((run, n) => (n % 2 ? element("mark", {}, run) : run));
  const cards = units.map((unit) => card(line(...marked(unit.source)), line(...marked(unit.target))));
  const all = `${count(total)}${total >= 1000 ? " or more" : ""} found${total > units.length ? `; the newest ${units.length}` : ""}`;
  byId("concordance").replaceChildren(total ? quiet(all) : "", ...orElse(cards, "No unit holds that text."));
}

export async function addTerm(project, { source, target }) {
  await call("POST", `${project.path}/terms`, { source, target });
  say(`Added ${source} → ${target}.`);
  await project.sync();
  await showTerms(project);
}

export async function suggestTerms(project, number) {
  const terms = await call("GET", `${project.path}/segments/${number}/terms`).catch(() => []);
  byId("suggested").replaceChildren(...terms.map((term) => button(`Add ${term.source} → ${term.target}`, async (event) => {
    await addTerm(project, term);
    event.target.remove();
  })));
}

/** The latest few, so that a misspelt one can be taken back. */
export async function showTerms(project) {
  const path = project.glossaries.length ? named("glossaries", project.glossaries[0]) : "";
  const terms = path ? await call("GET", `${path}/terms`) : [];
  const remove = ({ source, target }) => async () => {
    await call("DELETE", `${path}/terms?${new URLSearchParams({ source, target })}`);
    await project.sync();
    await showTerms(project);
  };
  byId("terms").replaceChildren(
    ...terms.slice(-5).reverse().map((term) => element("div", { className: "item" },
      element("span", { className: "wide" }, `${term.source} → ${term.target}`), button("Remove", remove(term), { ariaLabel: `Remove ${term.source}` }))),
    path && element("a", { href: `#${path}` }, `All ${count(terms.length)} in ${project.glossaries[0]}`));
}
