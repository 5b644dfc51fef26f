// A preview has a button that acts on the entries it was made for, such as "Save and erase". It must not stand beside
// other entries. A form names its preview with `data-preview="ID"`, and `#ID-outdated` is shown in the preview's place
// for as long as the form differs from how the server sent it.

function isEdited(field) {
  if (field.options) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((each) => each.defaultSelected));
  if (field.type === "checkbox" || field.type === "radio") return field.checked !== field.defaultChecked;
  return "defaultValue" in field && field.value !== field.defaultValue;
}

function showCurrentPreviews() {
  for (const form of document.querySelectorAll("form[data-preview]")) {
    const isOutdated = [...form.elements].some(isEdited);
    document.getElementById(form.dataset.preview).hidden = isOutdated;
    document.getElementById(`${form.dataset.preview}-outdated`).hidden = !isOutdated;
  }
}

addEventListener("input", showCurrentPreviews);
addEventListener("pageshow", showCurrentPreviews); // Somebody may type before this script has loaded.
