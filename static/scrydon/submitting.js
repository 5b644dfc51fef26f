// An ordinary form leaves its page only once the server has been reached. Otherwise the browser would show its own
// error page in place of what was typed.

import { stateOf, tell } from "./connection.js";

const PROBE_TIMEOUT_MS = 10000;

let isProbing = false;
let isResubmitting = false;

async function isReachable() {
  const smallFile = document.querySelector("link[rel=icon]").href;
  const options = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) };
  const { status } = await fetch(smallFile, options).catch(() => ({ status: 0 }));
  return stateOf(status) !== "offline";
}

// A form that a script sends has had its default prevented, and shows its own progress.
addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || (submitter?.formMethod || form.method) !== "post") return;
  event.preventDefault();
  if (isProbing) return;
  submitter?.classList.add("working"); // Saving or approving may check or rewrite every stored row.
  isProbing = true;
  const reached = await isReachable();
  isProbing = false;
  tell(reached ? null : "not-sent");
  if (!reached) {
    submitter?.classList.remove("working");
    return form.closest("dialog")?.close(); // It would cover the banner. Its entries stay.
  }
  isResubmitting = true;
  form.requestSubmit(submitter?.form === form ? submitter : null);
  isResubmitting = false;
  if ("download" in form.dataset) submitter?.classList.remove("working"); // The answer is a file, so the page stays.
});
// Every other listener has had its turn, and a question such as "Discard this?" is not asked twice.
addEventListener("submit", (event) => isResubmitting && event.stopImmediatePropagation(), { capture: true });

// The second click of a double click would make the browser drop the first answer, and with it a new session's cookie.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".working")) event.preventDefault();
});
addEventListener("pageshow", () => document.querySelector(".working")?.classList.remove("working"));
