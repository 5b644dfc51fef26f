// Takes files that are chosen, dropped or pasted, and opens their draft as soon as it has something to show.

import { announce, send } from "./chunks.js";
import "./draft.js";

const zone = () => document.querySelector("form[data-dropzone]");
const warnOnLeaving = (event) => event.preventDefault();
let busy = false;

async function upload(files) {
  const form = zone();
  if (busy || !form || !files.length) return;
  setBusy(true);
  document.getElementById("upload-problem").textContent = "";
  try {
    const draft = await announce(form, files.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })));
    let opening; // The transfer does not wait for it.
    for await (const more of send(files, draft.files)) {
      htmx.trigger(document.body, "chunk");
      if (more) opening ??= openInPlace(draft.url).finally(() => (opening = null));
    }
    await opening;
    setBusy(false);
    if (location.pathname !== draft.url) location.assign(draft.url);
  } catch (error) {
    setBusy(false);
    document.getElementById("upload-problem").textContent = error.message;
    form.reset();
  }
}

function setBusy(now) {
  busy = now;
  document.documentElement.toggleAttribute("data-uploading", now);
  (now ? addEventListener : removeEventListener)("beforeunload", warnOnLeaving);
}

// Loading the draft's page in the usual way would end this script, and with it the upload.
async function openInPlace(url) {
  if (location.pathname === url) return;
  const how = { target: "#content", select: "#content", swap: "outerHTML", push: url };
  await htmx.ajax("get", url, how).catch(() => {}); // The next chunk brings another try.
  document.querySelector("#draft h1")?.focus();
}

const cells = (text) => (text.trim() ? [new File([text], "pasted.tsv")] : []);

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-dropzone] [type=file]")) upload([...target.files]);
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-paste]")) return;
  event.preventDefault();
  upload(cells(event.target.querySelector("textarea").value));
});

document.addEventListener("paste", ({ target, clipboardData }) => {
  if (!document.querySelector("[data-paste]") || target.closest?.("input:not([type=file]), textarea")) return;
  // A spreadsheet offers a picture of the cells too, so text comes first.
  const text = clipboardData.getData("text/plain");
  upload(/[\t\n]/.test(text) || !clipboardData.files.length ? cells(text) : [...clipboardData.files]);
});

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone()?.classList.toggle("over", name === "dragover");
    if (name === "drop") upload([...event.dataTransfer.files]);
  });
}
