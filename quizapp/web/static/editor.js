// The problem editor's line numbers and live preview. It works without them.
"use strict";

{
  const [form, source, gutter, preview, status] = ["editor", "source", "gutter", "preview", "editor-status"]
    .map((id) => document.getElementById(id));
  const MAX_UPLOAD = 3.9 * 1024 * 1024;

  const number = () => {
    const fault = Number(preview.querySelector("[data-fault]")?.dataset.fault);
    gutter.replaceChildren(...source.value.split("\n", 5000).map((_, index) => {
      const line = document.createElement("div");
      line.textContent = index + 1;
      line.classList.toggle("at-fault", index + 1 === fault);
      return line;
    }));
    gutter.scrollTop = source.scrollTop;
  };
  gutter.hidden = false;
  number();
  source.addEventListener("scroll", () => (gutter.scrollTop = source.scrollTop));

  document.addEventListener("click", (event) => {
    const line = Number(event.target.closest("[data-line]")?.dataset.line);
    if (!line) return;
    event.preventDefault();
    const lines = source.value.split("\n");
    const end = lines.slice(0, line).join("\n").length;
    source.focus();
    source.setSelectionRange(end - (lines[line - 1] ?? "").length, end);
    source.scrollTop = (source.scrollHeight * (line - 4)) / lines.length;
  });

  // One request at a time, so that quick typing never holds several workers.
  let busy = false, again = false, pause;
  const refresh = async () => {
    if (busy) return void (again = true);
    [busy, again] = [true, false];
    const body = new FormData(form);
    body.delete("file");
    body.delete("data");
    try {
      const response = await fetch(form.dataset.preview, { method: "POST", body });
      if (!response.ok) throw new Error(response.statusText);
      const html = await response.text();
      const last = preview.querySelector("[data-variant]");
      const focused = preview.contains(document.activeElement) && document.activeElement;
      preview.innerHTML = html;
      const fault = preview.querySelector("[data-fault]");
      if (fault && last) preview.append(last); // the last good variant stays in view
      if (focused) {
        [...preview.querySelectorAll("[name]")]
          .find((each) => each.name === focused.name && each.value === focused.value)?.focus();
      }
      const line = fault?.dataset.fault;
      status.textContent = fault ? `There is a fault${line ? ` at line ${line}` : ""}.` : "";
      number();
    } catch {
      status.textContent = "The preview is out of date. Press Check or Save to find out why.";
    }
    busy = false;
    if (again) refresh();
  };

  let unsaved = "unsaved" in form.dataset;
  source.addEventListener("input", () => {
    unsaved = true;
    number();
    clearTimeout(pause);
    pause = setTimeout(refresh, 500);
  });

  let leaving = false;
  form.addEventListener("click", (event) => {
    const button = event.target.closest("button[name=do]");
    if (!button) return;
    const files = [...form.querySelectorAll("[type=file]")].flatMap((input) => [...input.files]);
    if (files.reduce((size, file) => size + file.size, source.value.length) > MAX_UPLOAD) {
      event.preventDefault();
      for (const input of form.querySelectorAll("[type=file]")) input.value = "";
      alert("A file may be at most 4 MB. Keep only the rows and columns that you need.");
    } else if ("live" in button.dataset && !files.length) {
      event.preventDefault();
      if (button.value === "another") form.elements.seed.value++;
      refresh();
    } else {
      leaving = true;
      setTimeout(() => (leaving = false), 1000); // a download leaves the page open
    }
  });
  addEventListener("beforeunload", (event) => unsaved && !leaving && event.preventDefault());
}
