// The form of a step: finding and ticking columns, gathering the groups of spellings, and the keyboard's place.

import { keepUnsent, unsent } from "../scrydon/unsent.js";

const MOST_NAMED = 8;

let openForm = null; // The id of the form that was last on the page, and that of the link which opened it.
let opener = null;

const ticksIn = (element) => [...element.querySelectorAll("[type=checkbox]")];
const tickedIn = (element) => ticksIn(element).flatMap((box) => (box.checked ? [JSON.parse(box.value)] : []));

/** Notes the ticked columns in the order in which they were ticked, which is the order in which they are joined. */
function noteColumns(picker) {
  const entry = picker.querySelector("[type=hidden]");
  const ticked = new Set(tickedIn(picker));
  const chosen = [...new Set([...JSON.parse(entry.value).filter((key) => ticked.has(key)), ...ticked])];
  entry.value = JSON.stringify(chosen);
  const named = chosen.length > MOST_NAMED ? `${chosen.length.toLocaleString("en")} columns` : chosen.join(", ");
  picker.querySelector("output").value = chosen.length ? `Chosen: ${named}.` : "";
}

function noteGroups(control) {
  const groups = [...control.querySelectorAll("[data-group]")].map((group) => {
    const into = group.querySelector("[data-into]").value;
    return { into, spellings: tickedIn(group).filter((spelling) => spelling !== into) };
  });
  control.querySelector("[type=hidden]").value = JSON.stringify(groups.filter((group) => group.spellings.length));
}

/** Says so if an entry is only spaces, since the box then looks empty. */
function noteSpaces(input) {
  const spaces = input.value.trim() ? 0 : input.value.length;
  input.parentElement.querySelector("output").value = spaces ? `Now ${spaces} space${spaces > 1 ? "s" : ""}.` : "";
}

function noteEntries(form) {
  form.querySelectorAll("[data-columns]").forEach(noteColumns);
  form.querySelectorAll("[data-groups]").forEach(noteGroups);
  form.querySelectorAll("div.field > input").forEach(noteSpaces);
}

const entriesKey = () => `${document.getElementById("draft").dataset.address}step`;

/** Gives each control that holds an entry, with a name that stays the same if more spellings have been found since. */
function namedControls(form) {
  return [...form.querySelectorAll(":is(input, select, textarea):not([data-narrow])")].map((control) => {
    const unnamed = control.type === "checkbox" ? control.value : control.closest("[data-group]")?.ariaLabel;
    return [control.name || `${control.type} ${unnamed}`, control, control.type === "checkbox" ? "checked" : "value"];
  });
}

/** Keeps what has been entered in the tab's storage, so that it outlasts a reload. */
function keepEntries(form) {
  noteEntries(form);
  const entries = namedControls(form).map(([name, control, property]) => [name, control[property]]);
  keepUnsent(entriesKey(), [{ subject: form.dataset.subject, entries }]);
}

function restoreEntries(form) {
  const [kept] = unsent(entriesKey());
  if (kept?.subject !== form.dataset.subject) return keepUnsent(entriesKey(), []);
  const entries = new Map(kept.entries);
  for (const [name, control, property] of namedControls(form)) control[property] = entries.get(name) ?? control[property];
}

/** Tells whether the open form has something that the load would go without. A save may be on its way already. */
function isUnsaved(form) {
  if (document.getElementById("draft").dataset.saving?.includes("/steps/")) return false;
  return !form.elements.replaces.value || unsent(entriesKey()).length > 0;
}

function narrow(search) {
  const wanted = search.value.trim().toLowerCase();
  for (const label of search.closest("[data-group], [data-columns]").querySelectorAll(".picks label")) {
    label.hidden = !label.textContent.toLowerCase().includes(wanted);
  }
}

// A tidy file has its menu of steps among the advanced settings, which may be closed.
function menuOrItsOpener() {
  const menu = document.getElementById("step-menu");
  return (menu?.closest("#reading > details:not([open])") ?? menu)?.querySelector("summary");
}

function followForm() {
  const form = document.querySelector(".step-form");
  if ((form?.id ?? null) === openForm) return;
  openForm = form?.id ?? null;
  if (!form) {
    if (!document.getElementById("draft")) return;
    if (!document.getElementById("step-editor")) keepUnsent(entriesKey(), []);
    const next = document.getElementById(opener) ?? menuOrItsOpener();
    if (!document.activeElement.matches("#draft :is(input, textarea, select)")) next?.focus();
    return;
  }
  opener = form.closest("li").querySelector("[aria-expanded]")?.id;
  restoreEntries(form);
  noteEntries(form);
  form.querySelector("input:not([type=hidden]), select, textarea, button").focus({ preventScroll: true });
  form.closest("li").scrollIntoView({ block: "nearest" });
}

document.addEventListener("input", ({ target }) => {
  if (!target.form?.matches(".step-form")) return;
  if (target.matches("[data-narrow]")) narrow(target);
  else keepEntries(target.form);
});

// The spellings are those of one column, so the form is fetched again for another.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.reopens) return;
  const address = `${target.dataset.reopens}&column=${target.selectedOptions[0].dataset.token}`;
  htmx.ajax("get", address, { source: "#draft" });
});

document.addEventListener(
  "click",
  (event) => {
    const { target } = event;
    const form = document.querySelector(".step-form");
    // By the second half of a double click, another step or suggestion may have moved under the pointer.
    if (event.detail > 1 && target.closest(":is(#steps, #suggestions) :is([hx-post], [hx-boost])")) {
      event.preventDefault();
      event.stopPropagation();
    } else if (form && target.closest("#confirm") && isUnsaved(form)) {
      event.stopPropagation();
      form.querySelector("[data-unsaved]").hidden = false;
      form.querySelector("[name=save]").focus();
    } else if (target.matches("[data-tick]")) {
      const shown = ticksIn(target.closest("[data-columns]")).filter((box) => !box.parentElement.hidden);
      for (const box of shown) box.checked = target.dataset.tick === "true";
      keepEntries(target.form);
    } else if (target.matches("[data-close-step]")) {
      document.getElementById("close-step").click();
    } else if (target.matches("#step-menu a")) {
      target.closest("details").open = false;
      target.closest("#reading > details")?.removeAttribute("open");
    }
  },
  { capture: true }, // Ahead of htmx.
);

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-narrow]")) event.preventDefault();
});

for (const name of ["htmx:afterSwap", "htmx:load"]) document.addEventListener(name, followForm);
followForm();
