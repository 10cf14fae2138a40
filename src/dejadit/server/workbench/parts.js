// A text is a list of parts: strings, and tags by their numbers.

// eslint-disable-next-line no-control-regex
const CONTROL = /[\0-\x08\x0e-\x1f\ufffe\uffff]/g;

export function tidy(parts) {
  const found = [];
  for (const part of parts) {
    const own = typeof part === "string" ? part.replace(CONTROL, "").replace(/[\v\f]/g, " ") : part;
    if (typeof own === "string" && typeof found.at(-1) === "string") found[found.length - 1] += own;
    else if (own !== "") found.push(own);
  }
  return found;
}

export const same = (a, b) => a.length === b.length && a.every((part, n) => part === b[n]);
export const textOf = (parts) => parts.filter((part) => typeof part === "string").join("");
export const tagsOf = (parts) => parts.filter((part) => typeof part === "number");
export const isEmpty = (parts) => !textOf(parts).trim() && !tagsOf(parts).length;

/** One item for each place that the caret can pass. */
export const items = (parts) => parts.flatMap((part) => (typeof part === "string" ? part.split("") : [part]));

export function hasItsTags(segment, parts) {
  const sorted = (each) => tagsOf(each).sort((a, b) => a - b);
  const first = segment.first ?? segment.target;
  return [segment.source, ...(isEmpty(first) ? [] : [first])].some((own) => same(sorted(own), sorted(parts)));
}
