// Redraws a lab as its controls move. Without this file, a button sends the same form.
"use strict";

{
  const [form, outcome, trouble, spoken] = ["controls", "outcome", "trouble", "spoken"].map((id) => document.getElementById(id));
  const SETTLE_MS = 500;
  const PATIENCE_MS = 10000;
  const settings = () => `?${new URLSearchParams(new FormData(form))}`;
  let busy = false;
  let settling;

  // Only once the slider rests: a screen reader would read every step, and Safari limits history.
  const settle = (shown) => {
    spoken.textContent = outcome.querySelector("[data-summary]").textContent;
    history.replaceState(null, "", shown);
  };

  const sayUnreachable = () => {
    const notice = Object.assign(document.createElement("p"), { className: "notice warn" });
    notice.textContent = "The site did not answer, so the figures show your earlier settings. Move a slider to try again.";
    if (trouble.textContent !== notice.textContent) trouble.replaceChildren(notice);
  };

  // One request at a time, and then one for wherever the controls have got to.
  async function redraw() {
    for (const value of form.querySelectorAll("[data-value]")) value.textContent = form.elements[value.dataset.value].value;
    clearTimeout(settling);
    if (busy) return;
    busy = true;
    try {
      let shown;
      while (shown !== settings()) {
        shown = settings();
        const response = await fetch(form.dataset.outcome + shown, { signal: AbortSignal.timeout(PATIENCE_MS) });
        if (response.status >= 500) throw new Error(response.statusText);
        if (!response.ok || response.redirected) {
          // The sign-in has ended or an exam has begun, and the whole page says which.
          history.replaceState(null, "", shown);
          return location.reload();
        }
        outcome.innerHTML = await response.text();
      }
      trouble.replaceChildren();
      settling = setTimeout(settle, SETTLE_MS, shown);
    } catch {
      sayUnreachable();
    } finally {
      busy = false;
    }
  }

  form.addEventListener("input", redraw);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("online", redraw);

  const [again, draw] = ["again", "draw"].map((id) => document.getElementById(id));
  if (again) {
    again.type = "button"; // so that Enter on a slider does not press it
    again.addEventListener("click", () => {
      draw.value = (draw.value % again.dataset.max) + 1;
      redraw();
    });
  }
}
