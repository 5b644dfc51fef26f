// The htmx swap "morph", done by Idiomorph. This file says what belongs to the person and not to the server's reply:
// half-typed text, the selection of columns, open panels and the keyboard's place.

import { Idiomorph } from "../vendor/idiomorph-0.8.0/idiomorph.esm.js";
import { isBeingTyped } from "./typing.js";

const FOCUSABLE = "button[name], summary, .fields select, .mend-grid [aria-invalid], a[hx-boost]";
const HANDLED_BY_HTMX = "[hx-post], [hx-get], [hx-boost]";

htmx.defineExtension("morph", {
  isInlineSwap: (style) => style === "morph",
  handleSwap: (style, shown, fragment) => style === "morph" && morph(shown, fragment.firstElementChild),
});

function morph(shown, fresh) {
  const aroundFocus = [];
  for (let each = document.activeElement; shown.contains(each); each = each.parentElement) aroundFocus.push(each);
  const handled = shown.querySelectorAll(HANDLED_BY_HTMX);

  Idiomorph.morph(shown, fresh, {
    callbacks: {
      beforeNodeMorphed: (node) => !node.matches?.("[data-filled-by-script]"),
      beforeAttributeUpdated: (name, element) => !isKept(name, element),
    },
  });

  // htmx would go on handling an element that has lost its attributes. A copy has none of its listeners.
  for (const each of handled) if (!each.matches(HANDLED_BY_HTMX)) each.replaceWith(each.cloneNode(true));
  htmx.process(shown);
  // A button that has done its job is gone. The keyboard carries on from nearby, not from the top of the page.
  if (aroundFocus.length && !shown.contains(document.activeElement)) {
    const nearest = aroundFocus.find((each) => each.isConnected && each.querySelector(FOCUSABLE));
    nearest?.querySelector(FOCUSABLE).focus({ preventScroll: true });
  }
  return true;
}

function isKept(attribute, element) {
  if (attribute === "value") return isBeingTyped(element);
  if (attribute === "checked") return element.matches("[data-pick], [data-choose]");
  return attribute === "open";
}
