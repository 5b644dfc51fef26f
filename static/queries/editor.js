// The SQL page: running, exporting and cancelling a query. Its text is kept only in this tab.

import { stateOf, tell } from "../scrydon/connection.js";

const REFUSED = 422;
const form = document.getElementById("query");
const editor = form.elements.sql;
const [runButton, cancelButton, result] = ["run", "cancel", "result"].map((id) => document.getElementById(id));

let runningId = null;

// The tab's history brings the query back after a reload or Back, but not for the next person who signs in here.
const { person } = form.dataset;
if (history.state?.person === person) editor.value = history.state.sql;
editor.addEventListener("input", () => history.replaceState({ person, sql: editor.value }, ""));

function showRunning(id) {
  runningId = id;
  if (!id && document.activeElement === cancelButton) editor.focus();
  cancelButton.hidden = !id;
  runButton.classList.toggle("working", Boolean(id));
  result.setAttribute("aria-busy", Boolean(id));
}

function cancel() {
  if (!runningId) return;
  const token = form.elements.csrfmiddlewaretoken.value;
  // Unlike a fetch, a beacon is still sent when the tab closes.
  navigator.sendBeacon(form.dataset.cancel, new URLSearchParams({ id: runningId, csrfmiddlewaretoken: token }));
}

function save(file, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Selects the word that a refusal points to, unless the query has been edited since it was sent. */
function selectFault(sent) {
  const offset = result.querySelector("[data-offset]")?.dataset.offset;
  if (offset === undefined || editor.value !== sent) return;
  const start = [...sent].slice(0, Number(offset)).join("").length; // The server counts characters, and not halves.
  const word = sent.slice(start).match(/^("[^"]*"|'[^']*'|[\p{L}\p{N}_.]+|\S)?/u)[0];
  editor.focus();
  editor.setSelectionRange(start, start + word.length);
}

async function run(submitter) {
  const [id, sent, entries] = [crypto.randomUUID(), editor.value, new FormData(form, submitter)];
  entries.set("id", id);
  showRunning(id);
  try {
    const response = await fetch(form.action, { method: "POST", body: new URLSearchParams(entries) });
    tell(stateOf(response.status));
    if (response.ok && entries.has("format")) {
      save(await response.blob(), `query.${entries.get("format")}`);
    } else if (response.ok || response.status === REFUSED) {
      result.innerHTML = await response.text();
      selectFault(sent);
    }
  } catch {
    tell("not-sent");
  } finally {
    showRunning(null);
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  event.submitter?.closest("details")?.removeAttribute("open");
  if (!runningId) run(event.submitter);
});

form.addEventListener("change", ({ target }) => {
  // The rows on the page were those of another role.
  if (target.name === "view_as" && result.querySelector("#grid")) form.requestSubmit();
});

editor.addEventListener("keydown", (event) => {
  if (event.key === "Escape") cancel();
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.requestSubmit();
});

document.getElementById("names").addEventListener("click", ({ target }) => {
  const name = target.closest("[data-inserts]")?.dataset.inserts;
  if (!name) return;
  const needsSpace = /[^\s(.]/.test(editor.value[editor.selectionStart - 1] ?? "");
  editor.focus();
  document.execCommand("insertText", false, needsSpace ? ` ${name}` : name); // Only this way can it be undone.
});

cancelButton.addEventListener("click", cancel);
addEventListener("pagehide", cancel);
