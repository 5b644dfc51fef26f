// What a person has entered and the server does not have yet. It is kept in the tab's storage, where it outlasts a
// lost connection, a reload and a visit to the sign-in page. The page sends it when it is back.

/** Gives the list that is kept under this key, which is empty if everything has been saved. */
export const unsent = (key) => JSON.parse(sessionStorage.getItem(`outbox:${key}`) ?? "[]");

export function keepUnsent(key, list) {
  if (list.length) sessionStorage.setItem(`outbox:${key}`, JSON.stringify(list));
  else sessionStorage.removeItem(`outbox:${key}`);
}
