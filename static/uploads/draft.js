// The confirmation page's selection of columns, and its shortcut to the search.

import "./file_tab.js";
import "./first_rows.js";
import "./outbox.js";
import "./steps.js";
import "./swapping.js";

function countPicked() {
  const all = document.querySelector("[data-pick][value=all]");
  if (!all) return;
  for (const box of document.querySelectorAll("[data-pick]")) box.disabled = box !== all && all.checked;
  const count = all.checked ? all.dataset.pick : document.querySelectorAll("[data-pick]:checked").length;
  document.querySelector("#bulk output").value = count;
}

for (const name of ["change", "htmx:afterSwap"]) document.addEventListener(name, countPicked);

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("#draft [type=search]");
  if (event.key !== "/" || !search || event.target.matches("input:not([type=checkbox]), textarea")) return;
  event.preventDefault();
  search.focus();
});
