// Above the segments: the file, its progress, and whether everything is saved.

import { byId, count } from "./dom.js";

const put = (id, text) => byId(id).textContent !== text && (byId(id).textContent = text);

export function drawSaving(project) {
  const { unsaved, failure } = project;
  const stuck = unsaved.filter((number) => project.draft(number).isInConflict || project.draft(number).refusal);
  const cause = failure?.message ?? (stuck.length ? `See segment ${stuck.join(", ")}.` : "");
  const text = unsaved.length ? (cause ? `Not saved: ${count(unsaved.length)}. ${cause}` : "Saving…") : cause || "Saved";
  put("saving", project.job?.state === "failed" ? `Failed: ${project.job.outcome.error}` : text);
  byId("saving").classList.toggle("trouble", Boolean(cause) || project.job?.state === "failed");
  byId("sign-in-again").hidden = failure?.status !== 401;
}

export function drawProgress(project) {
  const { name, source, target, segments, translated, confirmed, state } = project.job;
  const [done, all, what] = state === "running" ? [translated, segments, "translated"] : [confirmed, project.segments.size, "confirmed"];
  document.title = name;
  put("title", name);
  put("pair", `${source} → ${target} · ${project.memories.length ? `memory ${project.memories.join(", ")}` : "no memory"}`);
  Object.assign(byId("progress"), { max: all || 1, value: done });
  put("count", state === "queued" ? "Reading the file…" : `${count(done)} of ${count(all)} ${what}`);
}
