// Building the page. Text only ever goes in as text nodes.

/** @returns {any} */
export const byId = (id) => document.getElementById(id);

/** @returns {any} */
export function element(name, properties = {}, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children.filter((child) => child !== null && child !== false));
  return node;
}

export const button = (label, onclick, more = {}) => element("button", { type: "button", onclick, ...more }, label);
export const quiet = (text) => element("span", { className: "quiet" }, text);

export function show(view) {
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== view;
  byId("toolbar").hidden = view !== "editor";
  document.body.dataset.view = view;
}

let hiding;
/** A lasting message stays until the next one. */
export function say(message, isLasting = false) {
  Object.assign(byId("notice"), { textContent: message, hidden: !message });
  clearTimeout(hiding);
  if (!isLasting) hiding = setTimeout(() => (byId("notice").hidden = true), 9000);
}

export function onSubmit(id, work) {
  byId(id).addEventListener("submit", async (event) => {
    event.preventDefault();
    const submit = event.target.querySelector("button:not([type=button])");
    submit.disabled = true;
    try {
      await work(event.target.elements);
    } finally {
      submit.disabled = false;
    }
  });
}

export const percent = (share) => `${Math.floor(100 * share + 1e-6)}%`;
export const count = (number) => number.toLocaleString("en");
export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
export const pattern = (text, flags) => new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, flags);
