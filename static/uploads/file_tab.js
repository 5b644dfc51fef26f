// The File tab's use of the pointer. Each gesture only fills in a control that the keyboard can reach too.

let dragStart = null;

const cellAt = (target) => target.closest?.("table.file tr[data-row] > td:not(.role)");
const numberOf = (cell) => Number(cell.parentElement.dataset.row);
const sorted = (one, other) => [Math.min(one, other), Math.max(one, other)];

function enter(id, text) {
  const control = document.getElementById(id);
  control.value = text;
  control.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Marks the cells from where the drag began to this one, and returns their range, such as A3:F20. */
function select(end) {
  const table = end.closest("table");
  const [top, bottom] = sorted(numberOf(dragStart), numberOf(end));
  const [left, right] = sorted(dragStart.cellIndex, end.cellIndex);
  for (const cell of table.querySelectorAll("tr[data-row] > td")) {
    const isInside = numberOf(cell) >= top && numberOf(cell) <= bottom && cell.cellIndex >= left && cell.cellIndex <= right;
    cell.classList.toggle("dragged", isInside);
  }
  const letter = (index) => table.rows[0].cells[index].dataset.letter;
  return { text: `${letter(left)}${top}:${letter(right)}${bottom}`, hasRows: top < bottom };
}

function endDrag() {
  dragStart = null;
  for (const cell of document.querySelectorAll(".dragged")) cell.classList.remove("dragged");
}

document.addEventListener("mousedown", ({ target, button }) => (dragStart = button === 0 ? cellAt(target) : null));
document.addEventListener("mouseover", ({ target }) => dragStart && cellAt(target) && select(cellAt(target)));
document.addEventListener("keydown", ({ key }) => key === "Escape" && endDrag());

document.addEventListener("mouseup", ({ target }) => {
  const end = cellAt(target);
  const range = dragStart?.isConnected && end ? select(end) : null;
  endDrag();
  if (range?.hasRows) enter("file-range", range.text);
});

document.addEventListener("click", ({ target }) => {
  if (target.dataset?.breaks) return enter("file-breaks", target.dataset.breaks);
  const choice = !target.closest("button") && target.closest("table.file tr")?.querySelector("[data-choose]");
  if (choice) choice.checked = true;
});
