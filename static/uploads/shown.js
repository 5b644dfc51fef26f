// What the person was looking at when they pressed the button, for the server to compare. See ShownDraft in
// scrydon/uploads/confirming.py.

let shown = null;
let atPress = null;

const button = () => document.getElementById("confirm");

/** Gives the values that a click on the button posts. A click by keyboard has no `detail`. */
export const shownAt = (click) => Object.entries((click.detail && atPress) || shown);

function look() {
  if (!button()) return;
  const { tableVersion, figures } = button().dataset;
  // While the rows are being checked again, the figures that count are the last that were on the page.
  shown = { check: button().value, table_version: tableVersion, figures: figures || shown?.figures || "" };
}

document.addEventListener("htmx:afterSwap", look);
// Pressing the button saves the field that had the cursor, and that reply can change the page before the click.
document.addEventListener("pointerdown", () => (atPress = shown));
look();
