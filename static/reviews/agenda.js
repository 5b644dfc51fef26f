// Each item of the agenda saves itself. It says "Saved" only once the server has it, and is sent again until then.
// Nothing that acts on the whole review may overtake an item that is not saved.

import { mayPass, RETRY_MS } from "../scrydon/connection.js";
import { keepUnsent, unsent } from "../scrydon/unsent.js";

// An item's form has one of these in `data-unsaved`, or no such attribute when the server has what it shows.
const WORDS = { edited: "Edited", sending: "Saving…", failed: "Not saved", refused: "" };
const UNSAVED = "form[data-item][data-unsaved]";

const actions = document.getElementById("agenda-actions");
let waitingToAccept = false;
let isDiscarding = false; // Unsaved items are discarded with the review, so leaving needs no warning.

const keyOf = (form) => form.getAttribute("hx-post");
const entriesOf = (form) => [...new FormData(form)].filter(([name]) => name !== "csrfmiddlewaretoken");

function mark(form, state) {
  keepUnsent(keyOf(form), state ? entriesOf(form) : []);
  if (state) {
    form.dataset.unsaved = state;
    form.querySelector("[data-word]")?.replaceChildren(WORDS[state]);
  } else {
    delete form.dataset.unsaved;
  }
}

function updateActions() {
  const unsaved = [...document.querySelectorAll(UNSAVED)];
  const stuck = unsaved.filter((form) => ["failed", "refused"].includes(form.dataset.unsaved)).length;
  document.querySelector("#sign-off .primary").disabled = unsaved.length > 0;
  for (const count of document.querySelectorAll("[data-unsaved-count]")) {
    count.textContent = stuck ? `${stuck} ${stuck === 1 ? "item is" : "items are"} not saved.` : "";
  }
  if (waitingToAccept && (stuck || !unsaved.length)) {
    waitingToAccept = false;
    if (!stuck) actions.requestSubmit();
  }
}

/** Calls `handle` with the item's form for each such event in an item. */
function onItem(name, handle) {
  document.addEventListener(name, (event) => {
    const form = event.target.closest?.("form[data-item]");
    if (form) handle(form, event);
    updateActions();
  });
}

onItem("input", (form) => mark(form, "edited"));
// Typing a note and then undoing it raises no change event, and an item must not stay unsaved for that.
onItem("focusout", (form) => form.dataset.unsaved === "edited" && htmx.trigger(form, "save"));
onItem("htmx:beforeSend", (form) => mark(form, "sending"));
onItem("htmx:afterRequest", (form, { detail: { xhr } }) => {
  if (form.dataset.unsaved === "edited") mark(form, "edited"); // The answer is about what it held before.
  else if (xhr.status === 200) mark(form, null);
  else if (xhr.status === 422) form.dataset.unsaved = "refused";
  else mark(form, "failed");
  if (mayPass(xhr.status)) setTimeout(() => form.dataset.unsaved === "failed" && htmx.trigger(form, "save"), RETRY_MS);
});
onItem("click", (form, { target }) => target.matches("[data-gives-up]") && mark(form, null));

actions.addEventListener("submit", (event) => {
  isDiscarding = event.submitter?.id === "discard-review";
  if (!isDiscarding && document.querySelector(UNSAVED)) {
    event.preventDefault();
    waitingToAccept = true;
    updateActions();
  }
});

// The entries include what the page showed at the time, so a colleague's decision made since is not overwritten.
addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("form[data-item]")) {
    const entries = unsent(keyOf(form));
    for (const [name, value] of entries) form.elements[name].value = value;
    if (entries.length) htmx.trigger(form, "save");
  }
});

addEventListener("beforeunload", (event) => {
  if (!isDiscarding && document.querySelector(UNSAVED)) event.preventDefault();
  isDiscarding = false;
});
