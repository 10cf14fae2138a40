// Calls to the REST API.

export class Refusal extends Error {
  /** @param {string} message @param {number} status 0 if no answer came. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

const TIME_OUT = 30_000;

export const key = {
  get: () => sessionStorage.getItem("key") ?? "",
  /** A key is pasted with all sorts of quotation marks around it. */
  set: (text) => sessionStorage.setItem("key", text.replace(/[^\w-]/g, "")),
};

export async function request(method, path, body, isPatient = true) {
  const headers = { Authorization: `Bearer ${key.get()}` };
  const isJson = body !== undefined && !(body instanceof FormData);
  if (isJson) headers["Content-Type"] = "application/json";
  const signal = isPatient ? null : AbortSignal.timeout(TIME_OUT);
  const reply = await fetch(`api/${path}`, { method, headers, signal, body: isJson ? JSON.stringify(body) : body })
    .catch(() => Promise.reject(new Refusal("The server does not answer.", 0)));
  if (reply.ok) return reply;
  const { error } = await reply.json().catch(() => ({ error: `The server answers ${reply.status}.` }));
  throw new Refusal(error, reply.status);
}

export async function call(method, path, body) {
  const reply = await request(method, path, body);
  return reply.status === 204 ? null : reply.json();
}

export function form(fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) data.append(name, value);
  return data;
}

export const named = (kind, name) => `${kind}/${encodeURIComponent(name)}`;

export async function download(path) {
  const reply = await request("GET", path);
  const link = document.createElement("a");
  link.download = decodeURIComponent(reply.headers.get("Content-Disposition").split("UTF-8''")[1]);
  link.href = URL.createObjectURL(await reply.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
