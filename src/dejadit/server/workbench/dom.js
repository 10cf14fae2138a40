// Building the page. Text only ever goes in as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(name, properties = {}, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}

export function show(view) {
  for (const id of ["sign-in", "start", "editor"]) byId(id).hidden = id !== view;
  byId("toolbar").hidden = view !== "editor";
}

let hiding;
export function say(message) {
  Object.assign(byId("notice"), { textContent: message, hidden: !message });
  clearTimeout(hiding);
  hiding = setTimeout(() => (byId("notice").hidden = true), 9000);
}

export function onSubmit(id, work) {
  byId(id).addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = event.target.querySelector("button");
    button.disabled = true;
    try {
      await work(event.target.elements);
    } finally {
      button.disabled = false;
    }
  });
}

export const percent = (share) => `${Math.floor(100 * share + 1e-6)}%`;
export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
