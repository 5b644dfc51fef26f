// Takes the one file that a sender chooses or drops, and opens its page once it has arrived.

import { ask, send } from "../uploads/chunks.js";

const form = document.querySelector("form[data-dropzone]");
const problem = document.getElementById("upload-problem");
const root = document.documentElement;

async function upload(files) {
  if (root.hasAttribute("data-uploading") || !files.length) return;
  problem.textContent = "";
  root.toggleAttribute("data-uploading", true);
  try {
    if (files.length > 1) throw new Error("Send one file at a time.");
    const [{ name, size }] = files;
    const place = await ask("POST", form.action, JSON.stringify({ name: name.toWellFormed(), size }));
    await Array.fromAsync(send(files, place.files));
    location.assign(place.url);
  } catch (error) {
    problem.textContent = error.message;
  }
  root.toggleAttribute("data-uploading", false);
  form.reset();
}

form.addEventListener("change", ({ target }) => upload([...target.files]));

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("over", name === "dragover");
    if (name === "drop") upload([...event.dataTransfer.files]);
  });
}
