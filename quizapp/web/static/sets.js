// Narrows a list of students to those whose row holds every word typed.
"use strict";

for (const box of document.querySelectorAll("[data-find-student]")) {
  const rows = [...box.closest("fieldset").querySelectorAll(".ticks label")];
  box.hidden = false;
  box.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  box.addEventListener("input", () => {
    const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
    const words = plain(box.value).split(/\s+/);
    for (const row of rows) {
      const found = words.every((word) => plain(row.textContent).includes(word));
      row.hidden = !found && !row.querySelector(":checked");
    }
  });
}
