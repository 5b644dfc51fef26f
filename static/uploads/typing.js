// Which control holds text that has been typed, but not yet handed over to be saved.

let typedIn = null;

export const controlBeingTyped = () => typedIn;
export const isBeingTyped = (control) => control === typedIn;

export function stopTyping(control) {
  if (control === typedIn) typedIn = null;
}

document.addEventListener("input", ({ target }) => {
  if (target.matches(":read-write")) typedIn = target;
});
document.addEventListener("focusout", ({ target }) => stopTyping(target));
