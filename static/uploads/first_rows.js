// The first rows under the field form. They are fetched apart from the page, so that an edit never waits for them,
// and they keep the column whose field has the focus in view.

const NOT_READ_YET = 204;
const PAUSE_MS = 150; // Edits that follow each other closely share one request.

let loaded = null; // The element that was last filled, and the address that it was filled from.
let pause;
let request;
let tokenInFocus = null;

const grid = () => document.querySelector("#rows-pane #grid");

// The rows rest on the bar at the bottom, which grows when it has more to say.
const footerSize = new ResizeObserver(([{ target }]) => {
  document.documentElement.style.setProperty("--footer-height", `${target.offsetHeight}px`);
});

function refresh() {
  if (grid()) footerSize.observe(document.getElementById("footer"));
  const pane = document.querySelector("#rows-pane[open]");
  if (!pane || (loaded?.grid === grid() && loaded.source === pane.dataset.source)) return;
  const isFirst = loaded?.grid !== grid();
  loaded = { grid: grid(), source: pane.dataset.source };
  loaded.grid.ariaBusy = "true";
  request?.abort();
  clearTimeout(pause);
  pause = setTimeout(fill, isFirst ? 0 : PAUSE_MS, loaded);
}

async function fill({ grid, source }) {
  request = new AbortController();
  try {
    const response = await fetch(source, { signal: request.signal, redirect: "error" });
    if (response.status === NOT_READ_YET || !response.ok) return;
    grid.innerHTML = await response.text();
  } catch (error) {
    if (error.name !== "AbortError") loaded.source = null; // The next change of the page tries again.
    return;
  }
  grid.ariaBusy = "false";
  showColumnInFocus();
}

function showColumnInFocus() {
  for (const each of grid()?.querySelectorAll(".in-focus") ?? []) each.classList.remove("in-focus");
  const heading = grid()?.querySelector(`[data-token="${tokenInFocus}"]`);
  if (!heading) return;
  for (const each of [heading, grid().querySelectorAll("col")[heading.cellIndex]]) each.classList.add("in-focus");
  const [column, box] = [heading, grid()].map((each) => each.getBoundingClientRect());
  if (column.left < box.left || column.right > box.right) {
    grid().scrollLeft += column.left - box.left - (box.width - column.width) / 2;
  }
}

function follow({ target }) {
  const field = target.closest?.(".fields > tbody");
  if (!field) return;
  tokenInFocus = field.id.replace("field-", "");
  showColumnInFocus();
}

for (const name of ["focusin", "click"]) document.addEventListener(name, follow);
for (const name of ["htmx:afterSwap", "htmx:load"]) document.addEventListener(name, refresh);
document.addEventListener("toggle", refresh, true);
addEventListener("online", refresh);
refresh();

// The page is not loaded anew, so the menu would stay open over the fields.
document.addEventListener("click", ({ target }) => {
  if (!target.matches("#view-as a")) return;
  target.closest("details").open = false;
  target.closest("details").querySelector("summary").focus();
});
