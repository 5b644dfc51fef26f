// Small behaviours that any page can ask for with a data attribute.

import "./connection.js";
import "./notes.js";
import "./previews.js";
import "./submitting.js";

const COPIED_MS = 1500;

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  await navigator.clipboard.writeText(source.value ?? source.textContent);
  button.dataset.label ??= button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = button.dataset.label), COPIED_MS);
}

function showLocalTimes() {
  for (const time of document.querySelectorAll("time[data-local]")) {
    const style = time.dataset.local === "date" ? {} : { timeStyle: "short" };
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", ...style });
  }
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  const control = target.closest("[data-opens], [data-copy], [data-print]");
  if (control?.dataset.opens) document.getElementById(control.dataset.opens).showModal();
  else if (control?.dataset.copy) copy(control);
  else if (control) print();
});

document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape") return;
  target.closest("details.menu[open]")?.querySelector("summary").focus();
  closeMenus(null);
});

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-submit-on-change]")) target.form.requestSubmit();
});

document.addEventListener(
  "submit",
  (event) => {
    const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
    if (!question || confirm(question)) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true }, // Ahead of htmx, which listens on the form.
);

document.addEventListener("htmx:afterSettle", showLocalTimes);
showLocalTimes();
