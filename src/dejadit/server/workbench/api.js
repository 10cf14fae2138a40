// Calls to the REST API.

import { show } from "./dom.js";

export async function request(method, path, body) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("key") ?? ""}` };
  const isJson = body !== undefined && !(body instanceof FormData);
  if (isJson) headers["Content-Type"] = "application/json";
  const reply = await fetch(`api/${path}`, { method, headers, body: isJson ? JSON.stringify(body) : body })
    .catch(() => Promise.reject(new Error("The server does not answer.")));
  if (reply.ok) return reply;
  if (reply.status === 401) show("sign-in");
  const { error } = await reply.json().catch(() => ({ error: reply.statusText }));
  throw Object.assign(new Error(error), { status: reply.status });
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
