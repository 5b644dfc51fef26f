// On a page that includes partials/notes.html, what is typed into a text area is kept until it has been sent.

import { keepUnsent, unsent } from "./unsent.js";

const NOTES = "notes";

const place = document.querySelector("[data-notes]");
const subject = place?.dataset.notes;
const boxesIn = (element) => (place ? [...element.querySelectorAll("textarea[name]")] : []);
const isOf = (box) => (note) => note.subject === subject && note.name === box.name;
const change = (how) => keepUnsent(NOTES, how(unsent(NOTES)));
const drop = (box) => change((notes) => notes.filter((note) => !isOf(box)(note)));

function keep(box, isSent = false) {
  drop(box);
  const label = box.ariaLabel ?? box.labels[0].textContent;
  if (box.value) change((notes) => [...notes, { subject, name: box.name, label, text: box.value, isSent }]);
}

/** Fills the boxes with what was kept. One that the server has filled, as after a refusal, stays as it is. */
function restore(element) {
  for (const box of boxesIn(element)) {
    box.value ||= unsent(NOTES).find(isOf(box))?.text ?? "";
    keep(box);
  }
}

/** Opens the threads that have a kept comment, and shows the notes for which the page no longer has a box. */
function bringBackOthers() {
  for (const note of unsent(NOTES)) {
    if (note.subject !== subject || boxesIn(document).some((box) => box.name === note.name)) continue;
    const opener = document.querySelector(`[data-opens-box="${CSS.escape(note.name)}"]`);
    if (opener) {
      opener.click();
    } else {
      const entry = place.querySelector("template").content.cloneNode(true);
      entry.querySelector("dt").textContent = note.label;
      entry.querySelector("dd").textContent = note.text;
      place.querySelector("dl").append(entry);
      place.hidden = false;
    }
  }
}

// A form that led to the sign-in page was not taken. Any other answer has either saved its notes or shows them again.
const isSignedIn = Boolean(document.body.dataset.person);
change((notes) => notes.filter((note) => !(note.isSent && isSignedIn)).map((note) => ({ ...note, isSent: false })));
restore(document);
addEventListener("load", bringBackOthers);

document.addEventListener("input", ({ target }) => boxesIn(document).includes(target) && keep(target));
document.addEventListener("formdata", ({ target }) => {
  for (const box of boxesIn(document)) if (box.form === target) keep(box, true);
});
document.addEventListener("htmx:beforeSwap", ({ detail: { xhr, target, requestConfig } }) => {
  if (requestConfig.verb === "post" && xhr.status === 200) boxesIn(target).forEach(drop);
});
document.addEventListener("htmx:load", ({ target }) => restore(target));
document.addEventListener("unsent:forgotten", () => {
  for (const box of boxesIn(document)) box.value = "";
  place?.querySelector("dl").replaceChildren();
  if (place) place.hidden = true;
});
