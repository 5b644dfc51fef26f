// What a person has entered and the server does not have yet. It is kept in the tab's storage, where it outlasts a
// lost connection, a reload and a visit to the sign-in page. The page sends it when it is back.
// It is forgotten in every tab when the person signs out, and in this one when a page is somebody else's.

const LAST_SIGN_OUT = "last-sign-out"; // All tabs share this mark, so one that was asleep learns of it too.
const PERSON = "person";

function forget() {
  for (const key of Object.keys(sessionStorage)) if (key.startsWith("outbox:")) sessionStorage.removeItem(key);
  document.dispatchEvent(new Event("unsent:forgotten"));
}

/** Notes the value in the tab, and forgets what was kept under another one. */
function forgetIfChanged(name, value) {
  if ((sessionStorage.getItem(name) ?? value) !== value) forget();
  sessionStorage.setItem(name, value);
}

function forgetIfStale() {
  forgetIfChanged(LAST_SIGN_OUT, localStorage.getItem(LAST_SIGN_OUT) ?? "");
  if (document.body.dataset.person) forgetIfChanged(PERSON, document.body.dataset.person);
}

forgetIfStale();
for (const name of ["pageshow", "storage"]) addEventListener(name, forgetIfStale);

// The next page forgets once more, since this one may still keep something as it is left.
document.addEventListener("formdata", ({ target }) => {
  if (!target.matches("[data-signs-out]")) return;
  localStorage.setItem(LAST_SIGN_OUT, Date.now());
  forget();
});

/** Gives the list that is kept under this key, which is empty if everything has been saved. */
export const unsent = (key) => JSON.parse(sessionStorage.getItem(`outbox:${key}`) ?? "[]");

export function keepUnsent(key, list) {
  if (list.length) sessionStorage.setItem(`outbox:${key}`, JSON.stringify(list));
  else sessionStorage.removeItem(`outbox:${key}`);
}
