// What this tab has seen of a draft that may also be open in others. See scrydon/uploads/tabs.py.

import { unsent } from "../scrydon/unsent.js";

const draft = () => document.getElementById("draft");
const notices = new Map(); // From the control of each stale edit to the notice about it.
let tabId;

/** Gives the headers that say which tab an edit was made in, and what it had seen by then. */
export function tabHeaders() {
  // After a reload, the edits that are still to be sent are this tab's own.
  tabId ??= unsent(draft().dataset.address)[0]?.headers?.["Draft-Tab"] ?? draft().dataset.newTab;
  return { "Draft-Tab": tabId, "Draft-Seen": draft().dataset.seen };
}

/**
 * Shows why the server did not save an edit, if it was stale. The notice stays until the person chooses a value.
 * `send` is called with the edit if they want theirs all the same. A schema file has no `edit` to send again.
 */
export function showIfStale(xhr, edit, send) {
  const control = JSON.stringify([edit?.path, edit?.values.map(([name, value]) => (name === "keys" ? value : name))]);
  notices.get(control)?.remove();
  const stale = JSON.parse(xhr.getResponseHeader("Draft-Stale-Edit"));
  if (!stale) return;
  const notice = document.getElementById("stale-edit").content.firstElementChild.cloneNode(true);
  notice.querySelector("p").textContent = stale.message;
  const saveMine = notice.querySelector("[data-save-mine]");
  saveMine.hidden = !edit;
  saveMine.addEventListener("click", () => send({ ...edit, headers: { ...tabHeaders(), "Draft-Seen": stale.seen } }));
  notice.addEventListener("click", ({ target }) => target.matches("button") && notice.remove());
  notices.set(control, notice);
  document.getElementById("stale-edit").before(notice);
}

document.addEventListener(
  "click",
  ({ target }) => {
    if (target.id === "acknowledge") draft().dataset.seen = target.dataset.seen;
  },
  { capture: true }, // Ahead of htmx, which then asks for the page without the list of changes.
);
