// Importing a file into a memory, which the server does in the background.

import { call, form, named } from "./api.js";
import { count, pause, say } from "./dom.js";

export async function importMemory(name, file, languages = {}) {
  say(`Importing ${file.name}…`, true);
  let job = await call("POST", `${named("memories", name)}/import`, form({ file, ...languages }));
  while (!job.outcome) {
    await pause(200);
    job = await call("GET", `jobs/${job.id}`);
  }
  if (job.outcome.error) throw new Error(job.outcome.error);
  const { added, duplicates, skipped, skipped_count: left } = job.outcome;
  const why = left ? ` The first is on line ${skipped[0].line}: ${skipped[0].reason}.` : "";
  say(`${file.name}: ${count(added)} units added, ${count(duplicates)} duplicates, ${count(left)} skipped.${why}`);
}

/** The name itself, or else with the first number that makes it differ from all others. */
export function freeName(name, taken) {
  const names = new Set(taken.map((each) => each.name.toLowerCase()));
  let free = name;
  for (let n = 2; names.has(free.toLowerCase()); n++) free = `${name} ${n}`;
  return free;
}
