// Typing in papers from the number pad: Enter moves to the next box, and sends from the last.
"use strict";

for (const form of document.querySelectorAll("[data-typing]")) {
  const boxes = [...form.querySelectorAll("input[type=text]:not(details *)")];
  for (const note of form.querySelectorAll("[data-keys]")) note.hidden = false;

  form.addEventListener("keydown", (event) => {
    const at = boxes.indexOf(event.target);
    if (at < 0 || event.isComposing) return;
    const enter = event.key === "Enter";
    if (enter && event.repeat) return event.preventDefault();
    if (enter && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      return form.requestSubmit();
    }
    const step = enter ? (event.shiftKey ? -1 : 1) : { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || (enter && at + step === boxes.length)) return;
    event.preventDefault();
    boxes[at + step]?.focus();
    boxes[at + step]?.select();
  });
}
