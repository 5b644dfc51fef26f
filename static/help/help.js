// Scrolls the list of pages, and not the window, so that the current page and its sections are in view.

const list = document.querySelector(".manual nav");
const current = list.querySelector("[aria-current]");
const last = [...list.querySelectorAll(".section")].at(-1) ?? current;
const topOf = (link) => link.getBoundingClientRect().top - list.getBoundingClientRect().top;

if (current) list.scrollTop = Math.min(topOf(current), topOf(last) + 2 * last.offsetHeight - list.clientHeight);
