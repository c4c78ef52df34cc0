// Keeps what is typed, on the server and until then in the browser, and shows how it is read.
"use strict";

addEventListener("DOMContentLoaded", () => {
  const form = document.getElementById("answers");
  const boxes = [...form.querySelectorAll("[name^=answer-]")];
  const saveButton = document.getElementById("save");
  const say = (id, text) => {
    const place = document.getElementById(id);
    if (place.textContent !== text) place.textContent = text;
  };
  const post = (url, body, keepalive) =>
    fetch(url, { method: "POST", body: new URLSearchParams(body), keepalive, signal: AbortSignal.timeout(8000) });
  let secondsLeft = Infinity; // attempt.js says otherwise in a timed attempt

  // Enter moves to the next box. Only the button submits, since a submission may use a try.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
    event.preventDefault();
    const stops = [...boxes, document.querySelector("button[form=answers]")];
    stops.slice(stops.indexOf(event.target)).find((stop) => stop.name !== event.target.name).focus();
  });

  // Far more than any answer is cut before sending, so that the other boxes' text still arrives.
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, text] of [...formData]) {
      if (text.length > 10000) formData.set(name, `${text.slice(0, 10000)}…`);
    }
  });

  // The browser's copy holds only what the server may lack, and the states that it grew from.
  // If the server has any other, then newer work was done elsewhere, and that stands.
  const isText = (box) => box.type.startsWith("text");
  const state = (text = "value", checked = "checked") =>
    boxes.map((box) => (isText(box) ? box[text].slice(0, 10001) : box[checked]));
  const gist = (values) => JSON.stringify(values.map((each) => each.trim?.().slice(0, 200) ?? each));
  const typed = () => JSON.stringify(state());
  const served = state("defaultValue", "defaultChecked");
  const key = `draft-${form.dataset.key}`;
  let sent = [];
  function stored(use) {
    try {
      return use(localStorage);
    } catch {
      return null; // storage is blocked or full
    }
  }
  const keep = () =>
    stored((storage) => {
      storage.setItem(key, JSON.stringify({ from: [gist(served), ...sent], typed: state() }));
      return true;
    });
  const forget = () => stored((storage) => storage.removeItem(key));

  const kept = stored((storage) => JSON.parse(storage.getItem(key)));
  if (kept?.from.includes(gist(served)) && !form.hasAttribute("data-unsaved")) {
    boxes.forEach((box, i) => (box[isText(box) ? "value" : "checked"] = kept.typed[i]));
  }

  let saved = form.hasAttribute("data-unsaved") ? null : JSON.stringify(served);
  let sending = null;
  let waiting = null;
  let waitingSince = null;
  let refused = false;
  let unreachable = false;
  let pressed = null;
  const flagUnsaved = () => form.toggleAttribute("data-unsaved", typed() !== saved);

  function echo(echoes) {
    for (const place of form.querySelectorAll("[data-echo]")) {
      const html = echoes[place.dataset.echo] ?? "";
      const box = document.getElementById(`answer-${place.dataset.echo}`);
      const verdict = document.getElementById(`${box.id}-verdict`);
      // A verdict says how its own answer was read. One of "unreadable" goes once that is changed.
      const judged = verdict && box.value === box.defaultValue;
      verdict?.classList.toggle("earlier", !judged);
      if (verdict?.hasAttribute("data-unreadable")) {
        verdict.hidden = !judged;
        box.ariaInvalid = String(judged);
        box.setAttribute("aria-describedby", judged ? verdict.id : place.id);
      }
      const fresh = Object.assign(document.createElement("div"), { innerHTML: judged ? "" : html });
      if (place.innerHTML.trim() !== fresh.innerHTML) place.replaceChildren(...fresh.childNodes);
    }
  }

  function letter(name) {
    const step = form.querySelector(`[name="answer-${name}"]`).closest("li");
    return `(${String.fromCharCode(97 + [...step.parentElement.children].indexOf(step))})`;
  }

  function stopWaiting() {
    clearTimeout(waiting);
    waiting = waitingSince = null;
  }

  async function save() {
    stopWaiting();
    const now = typed();
    // In the last seconds there is no time to wait for an earlier save.
    if (refused || (sending === null ? now === saved : now === sending || secondsLeft > 5)) return;
    sending = now;
    sent = [...new Set([...sent, saved && gist(JSON.parse(saved)), gist(state())])].slice(-50);
    const here = keep() ? "It is kept in this browser, and will be sent again." : "Trying again, so keep this page open.";
    let trouble = "";
    try {
      const reply = await post(form.dataset.draft, new FormData(form), now.length < 7000);
      if (unreachable) say("send-trouble", "");
      unreachable = false;
      if (reply.ok) {
        const { unreadable, echoes } = await reply.json();
        if (sending === now) saved = now;
        if (typed() === now) {
          forget();
          echo(echoes);
          say("saving", unreadable.length ? `Saved, but check ${unreadable.map(letter).join(", ")}` : "Saved, not submitted");
        }
      } else if (reply.status === 409 && reply.headers.get("Content-Type") === "application/json") {
        trouble = `Your latest changes were not counted. ${(await reply.json()).closed}`;
        refused = true;
      } else if (reply.status === 400 || reply.status === 401) {
        trouble = "Not saved: your sign-in has ended or changed. Press Save to carry on with these answers.";
      } else if (reply.status < 500) {
        trouble = "Not saved: this problem is not open to you at present. Press Save to see why.";
      } else {
        throw new Error(reply.statusText);
      }
    } catch {
      unreachable = true;
      trouble = `Not saved: the site cannot be reached. ${here}`;
    }
    if (sending !== now) return;
    sending = null;
    if (trouble) saved = null; // it may have arrived all the same
    flagUnsaved();
    say("save-trouble", trouble);
    saveButton.hidden = !trouble;
    if (trouble) say("saving", "Not saved");
    if (typed() !== saved) saveSoon(trouble ? 3000 : 600);
    if (pressed) form.requestSubmit(pressed);
  }

  // Waits for a pause, so that half a number is not read out, but never for long.
  function saveSoon(delay) {
    waitingSince ??= Date.now();
    const most = secondsLeft > 0 && secondsLeft < 5 ? 100 : 3000;
    clearTimeout(waiting);
    waiting = setTimeout(save, Math.min(delay, waitingSince + most - Date.now()));
  }

  form.addEventListener("input", () => {
    if (!flagUnsaved() && sending === null) {
      forget();
      say("saving", "No unsaved changes");
      return;
    }
    keep();
    if (saveButton.hidden) say("saving", "Saving…");
    saveSoon(600);
  });

  // A save that arrived after the form would put older answers back, so the form waits for it.
  function waitForSave(event) {
    if (event.target !== form) return;
    pressed = sending !== null && sending !== typed() && secondsLeft > 10 ? event.submitter : null;
    if (!pressed) return;
    event.preventDefault();
    event.stopPropagation();
  }
  document.addEventListener("submit", waitForSave, { capture: true });
  // Sending a form with no connection would swap the page for the browser's error. A browser that
  // says it is offline may still reach a local site, so the site is asked before anything is held.
  let reached = false;
  async function holdIfOffline(event) {
    if (reached || event.defaultPrevented || secondsLeft <= 10 || (navigator.onLine && !unreachable)) return;
    event.preventDefault();
    event.stopPropagation();
    const icon = document.querySelector("link[rel=icon]").href;
    const reply = await fetch(icon, { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(4000) }).catch(() => null);
    if (!reply) return say("send-trouble", "Nothing was sent: there is no connection. Your answers are still here, so try again when it is back.");
    reached = true;
    event.target.requestSubmit(event.submitter);
    reached = false;
  }
  document.addEventListener("submit", holdIfOffline, { capture: true });
  addEventListener("online", () => say("send-trouble", ""));
  // The form itself now carries the answers.
  form.addEventListener("submit", () => {
    stopWaiting();
    saved = typed();
    flagUnsaved();
  });
  document.addEventListener("visibilitychange", () => {
    if (document.hidden && typed() !== saved) sending = null;
    save();
  });
  addEventListener("online", save);
  document.addEventListener("clock", ({ detail: seconds }) => {
    const added = refused && seconds > secondsLeft + 1;
    const closing = secondsLeft > 4 && seconds <= 4;
    secondsLeft = seconds;
    if (added) refused = false;
    if (added || closing) save();
  });

  // A hint arrives without leaving the page. Failing that, the button sends the form as usual.
  for (const button of form.querySelectorAll("button[value^=hint-]")) {
    button.addEventListener("click", async (event) => {
      event.preventDefault();
      const fields = { csrf_token: form.elements.csrf_token.value, step: button.value.slice("hint-".length) };
      const reply = await post(form.dataset.hint, fields).catch(() => null);
      if (!reply) return say("send-trouble", "The hint could not be fetched: the site cannot be reached.");
      if (!reply.ok) return form.requestSubmit(button);
      button.outerHTML = (await reply.json()).html;
      say("send-trouble", "");
      document.getElementById("unaided")?.setAttribute("hidden", "");
      document.getElementById("aided")?.removeAttribute("hidden");
      document.getElementById(button.value).focus();
    });
  }

  saveButton.hidden = true;
  if (flagUnsaved()) save();
  else forget();
});
