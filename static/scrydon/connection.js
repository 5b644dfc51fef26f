// The banner that says why a request did not get through.

const FAILURE_SHOWN = ":is([data-state=failed], [data-state=not-sent]):not([hidden])";
const banner = document.getElementById("connection");

/** Shows the banner's message that has this `data-state`, or none. */
export function tell(state) {
  for (const message of banner.querySelectorAll("[data-state]")) {
    message.hidden = message.dataset.state !== state;
  }
}

/** The message that an HTTP status calls for, if any. Status 0 is no answer at all. */
export function stateOf(status) {
  if ([0, 502, 503, 504].includes(status)) return "offline";
  if (status === 401) return "signed-out";
  if (status === 404) return "gone";
  return status >= 400 && status !== 422 ? "failed" : null;
}

/** Whether the same request is worth sending again, after RETRY_MS. */
export const mayPass = (status) => ["offline", "signed-out"].includes(stateOf(status));
export const RETRY_MS = 1000;

// Signing in again changes the token, so it is read afresh for each request.
export function csrfToken() {
  return document.cookie.match(/(?:^|; )scrydon_csrf=([^;]*)/)?.[1] ?? "";
}

function refreshToken({ target }) {
  const field = target.elements.csrfmiddlewaretoken;
  if (field && csrfToken()) field.value = csrfToken();
}

document.addEventListener("submit", refreshToken, { capture: true });
document.addEventListener("htmx:configRequest", (event) => {
  event.detail.headers["X-CSRFToken"] = csrfToken();
});
for (const name of ["htmx:beforeOnLoad", "htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(name, ({ detail: { xhr, requestConfig } }) => {
    const state = stateOf(xhr.status);
    const isPoll = requestConfig.verb === "get" && !requestConfig.triggeringEvent?.isTrusted;
    // A poll that gets through says nothing about an action that failed.
    if (state || !isPoll || !banner.querySelector(FAILURE_SHOWN)) tell(state);
  });
}

// When a request of `htmx.ajax` fails, its promise is rejected without a reason, and the banner says why. If htmx has
// queued the request behind another, that promise is one which the caller never gets.
addEventListener("unhandledrejection", (event) => event.reason === undefined && event.preventDefault());
