// Conveniences only: every page works without this file.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Copy buttons. The clipboard needs HTTPS or localhost; elsewhere the text is selected.
for (const button of all("[data-copy]")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const source = document.getElementById(button.dataset.copy);
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(source);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

// A new course starts in the browser's time zone.
for (const select of all("[data-local-zone]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (all("option", select).some((option) => option.value === zone)) select.value = zone;
}

// Narrow a list of problems to those that hold every word typed.
for (const box of all("[data-filter]")) {
  box.parentElement.hidden = false;
  box.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  box.addEventListener("input", () => {
    const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const shelf of all("[data-shelf]")) {
      const rows = all("li", shelf);
      for (const row of rows) {
        const text = `${shelf.dataset.shelf} ${row.textContent}`.toLowerCase();
        row.hidden = !words.every((word) => text.includes(word));
      }
      shelf.hidden = rows.every((row) => row.hidden);
      if (words.length) shelf.open = true;
    }
    const found = all("[data-shelf] li:not([hidden])").length;
    document.querySelector("[data-filter-status]").textContent = words.length ? `${found} found` : "";
  });
}

// Count the problems ticked, some of which may be out of sight.
for (const status of all("[data-chosen]")) {
  const count = () => (status.textContent = `${all("[name=problems]:checked").length} chosen`);
  status.closest("form").addEventListener("change", count);
  count();
}

// A double click sends a form once.
for (const form of all("form[method=post]")) {
  let sent = -Infinity;
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - sent < 1500) event.preventDefault();
    else sent = event.timeStamp;
  });
}

// Signing out leaves no answers behind on a shared computer.
document.querySelector("form[action$='/sign-out']")?.addEventListener("submit", () => {
  for (const key of Object.keys(localStorage)) if (key.startsWith("draft-")) localStorage.removeItem(key);
});

// Once answers are stored, reloading fetches the page and does not ask to send them again.
if (document.querySelector("[data-stored]")) history.replaceState(null, "", location.href);

// A keyboard must be able to reach whatever scrolls.
for (const box of all(".data-table, .data-tools pre, .working, math[display=block]")) {
  if (box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight) box.tabIndex = 0;
}
