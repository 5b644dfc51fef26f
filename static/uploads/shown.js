// What the person was looking at when they pressed the button, for the server to compare. See scrydon/uploads/shown.py.

const afterOwnEdit = new Map(); // From the revision before each of this tab's edits to the one after it.
let shown = null;
let atPress = null;

const button = () => document.getElementById("confirm");

/** Gives the revision that this tab's own edits have made of an earlier one. */
export function withOwnEdits(revision) {
  while (afterOwnEdit.has(revision)) revision = afterOwnEdit.get(revision);
  return revision;
}

/** Gives the values that a click on the button posts. A click by keyboard has no `detail`. */
export const shownAt = (click) => Object.entries((click.detail && atPress) || shown).filter(([, it]) => it !== undefined);

function look() {
  if (!button()) return;
  const { revision, tableVersion, figures } = button().dataset; // A file that is not read yet has no revision.
  const changedElsewhere = revision && shown?.revision && revision !== withOwnEdits(shown.revision);
  if (changedElsewhere && !document.querySelector("#refusal .callout")) showChangedElsewhere(true);
  // While the rows are being checked again, the figures that count are the last that were on the page.
  shown = { check: button().value, revision, table_version: tableVersion, figures: figures || shown?.figures || "" };
}

function showChangedElsewhere(isSo) {
  document.getElementById("changed-elsewhere")?.toggleAttribute("hidden", !isSo);
}

document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, requestConfig } }) => {
  const [before, after] = xhr.getResponseHeader("Draft-Revisions")?.split(" ") ?? [];
  if (before !== after) afterOwnEdit.set(before, after);
  if (requestConfig.verb === "post") showChangedElsewhere(false);
});
document.addEventListener("htmx:afterSwap", look);
// Pressing the button saves the field that had the cursor, and that reply can change the page before the click.
document.addEventListener("pointerdown", () => (atPress = shown));
look();
