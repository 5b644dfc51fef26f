// htmx sends edits in order, but forgets one that fails. Until the server has them they are kept as unsent.

import { RETRY_MS, mayPass } from "../scrydon/connection.js";
import { keepUnsent, unsent } from "../scrydon/unsent.js";
import { shownAt } from "./shown.js";
import { showIfStale, tabHeaders } from "./tabs.js";
import { controlBeingTyped, stopTyping } from "./typing.js";

const STILL_CHECKING = 202;

const noted = new WeakSet(); // htmx asks about an event again when its turn comes.
const queuedViews = new Set();
let retry;
let confirming = null; // A press of the button that waits for the check to end.

const draft = () => document.getElementById("draft");
const waiting = () => unsent(draft()?.dataset.address);
const isEdit = ({ verb, elt }) => verb === "post" && elt.type !== "file";
const on = (name, handle) =>
  document.addEventListener(`htmx:${name}`, (event) => event.target.closest("#draft") && handle(event.detail, event));

function keep(edits) {
  keepUnsent(draft().dataset.address, edits);
  draft().dataset.saving = edits.map((edit) => edit.path).join();
}

function valuesOf(control) {
  const values = new URLSearchParams(htmx.values(control));
  const shared = JSON.parse(control.closest("[hx-vals]")?.getAttribute("hx-vals") ?? "{}");
  for (const name in shared) values.set(name, shared[name]);
  if (control.type === "checkbox") values.set(control.name, control.checked);
  return [...values];
}

function setConfirming(request) {
  confirming = request;
  draft().toggleAttribute("data-confirming", Boolean(request));
}

function resend() {
  const edits = waiting();
  if (!edits.length) return;
  keep(edits);
  htmx.ajax("post", edits[0].path, { source: draft() });
}

function send(edit) {
  keep([...waiting(), edit]);
  resend();
}

on("confirm", ({ elt, verb, path, triggeringEvent }, event) => {
  if (!elt.matches("[name], a") || noted.has(triggeringEvent)) return;
  noted.add(triggeringEvent);
  if (!isEdit({ verb, elt })) return queuedViews.add(triggeringEvent);
  // While an edit is on its way, the reason for a disabled button may be about to go.
  if (elt.ariaDisabled && !waiting().length) return event.preventDefault();
  const confirms = elt.id === "confirm";
  // The second half of a double click could confirm what the first was refused for, or answer the next question.
  if ((confirms || elt.name === "answer") && triggeringEvent.detail > 1) return event.preventDefault();
  setConfirming(null);
  keep([...waiting(), { path, values: confirms ? shownAt(triggeringEvent) : valuesOf(elt), headers: tabHeaders() }]);
  stopTyping(elt);
});

// Whichever control's turn it is, the oldest edit goes first.
on("configRequest", (request, event) => {
  queuedViews.delete(request.triggeringEvent);
  Object.assign(request.headers, tabHeaders());
  if (isEdit(request)) {
    const [edit] = waiting();
    if (!edit) return event.preventDefault();
    request.path = edit.path;
    request.parameters = new FormData();
    for (const [name, value] of edit.values) request.parameters.append(name, value);
    Object.assign(request.headers, edit.headers);
  }
  if (request.verb === "post") request.path += location.search;
});

on("beforeOnLoad", ({ xhr, requestConfig }) => {
  if (xhr.getResponseHeader("HX-Redirect")) return keep([]);
  if (requestConfig.elt.type === "file") showIfStale(xhr);
  if (!isEdit(requestConfig) || mayPass(xhr.status)) return;
  const [sent, ...later] = waiting();
  keep(later);
  showIfStale(xhr, sent, send);
  if (xhr.status === STILL_CHECKING && !later.length) setConfirming(sent);
});

on("afterSwap", () => {
  const isChecking = draft().querySelector("[data-working]") && !document.getElementById("confirm").value;
  if (!confirming || isChecking) return;
  keep([confirming]);
  setConfirming(null);
  resend();
});

document.addEventListener("input", ({ target }) => confirming && target.matches("[hx-post]") && setConfirming(null));

// A field is saved when the cursor leaves it. If the page is left first, its text is sent when the page is back.
addEventListener("pagehide", () => {
  const control = controlBeingTyped();
  if (!control?.matches("#draft [hx-post]") || control.closest("#bulk")) return;
  keep([...waiting(), { path: control.getAttribute("hx-post"), values: valuesOf(control), headers: tabHeaders() }]);
  stopTyping(control);
});

// This reply would undo, on the page, what has been done since it was asked for.
on("beforeSwap", (reply) => {
  if (waiting().length || queuedViews.size) reply.serverResponse = "";
});

on("afterRequest", ({ xhr, requestConfig }) => {
  if (requestConfig.elt.type === "file") requestConfig.elt.value = "";
  if (!isEdit(requestConfig)) return;
  clearTimeout(retry);
  retry = setTimeout(resend, mayPass(xhr.status) ? RETRY_MS : 0);
});

addEventListener("pageshow", resend);
// An upload that is resumed from Home opens its draft in place, with no new page.
document.addEventListener("htmx:load", ({ target }) => target.id === "content" && resend());
