// Trying a call from the page that lists them.

import { byId, onSubmit } from "./dom.js";

onSubmit("try", async ({ method, path, key, body }) => {
  const address = new URL(path.value, location.href);
  const headers = { Authorization: `Bearer ${key.value}`, "Content-Type": "application/json" };
  const options = { method: method.value, headers, body: (method.value !== "GET" && body.value) || undefined };
  byId("reply").textContent = await fetch(address.pathname + address.search, options)
    .then(async (reply) => `${reply.status}\n${await reply.text()}`, (error) => error.message);
});
