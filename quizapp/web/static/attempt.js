// A timed attempt's countdown and autosave. The server keeps the real time.
"use strict";

addEventListener("DOMContentLoaded", () => {
  const timer = document.getElementById("timer");
  const form = document.querySelector("form[data-draft]");
  const say = (id, text) => {
    const place = document.getElementById(id);
    if (place.textContent !== text) place.textContent = text;
  };

  // The wall clock keeps running while a laptop sleeps. Loading the page took some of the time.
  const [load] = performance.getEntriesByType("navigation");
  let endsAt = Date.now() - (performance.now() - load.responseStart) + 1000 * timer.dataset.seconds;
  const left = () => Math.max((endsAt - Date.now()) / 1000, 0);

  const typed = () => (form ? new URLSearchParams(new FormData(form)).toString() : "");
  let saved = form?.hasAttribute("data-unsaved") ? null : typed();
  let sending = null;
  let waiting = null;
  let refused = false;
  let pressed = null;

  async function save() {
    clearTimeout(waiting);
    waiting = null;
    const body = typed();
    // In the last seconds there is no time to wait for an earlier save.
    if (refused || (sending === null ? body === saved : body === sending || left() > 5)) return;
    sending = body;
    let trouble = "";
    try {
      const reply = await fetch(form.dataset.draft, {
        method: "POST",
        body: new URLSearchParams(body),
        keepalive: body.length < 30000,
        signal: AbortSignal.timeout(8000),
      });
      if (reply.ok) {
        const { unreadable } = await reply.json();
        if (sending === body) saved = body;
        if (typed() === body) form.dispatchEvent(new Event("saved"));
        const letter = (name) => {
          const step = form.querySelector(`[name="answer-${name}"]`).closest("li");
          return `(${String.fromCharCode(97 + [...step.parentElement.children].indexOf(step))})`;
        };
        say("saving", unreadable.length ? `Saved, but ${unreadable.map(letter).join(", ")} cannot be read` : "Saved");
      } else if (reply.status === 409) {
        trouble = `Your latest changes were not counted. ${(await reply.json()).closed}`;
        refused = true;
      } else if (reply.status < 500) {
        trouble = "Not saved: your sign-in has ended or changed. Press Save to carry on with these answers.";
      } else {
        throw new Error(reply.statusText);
      }
    } catch {
      trouble = "Not saved: the site cannot be reached. Trying again, so keep this page open.";
    }
    if (sending !== body) return;
    sending = null;
    say("save-trouble", trouble);
    if (trouble) say("saving", "");
    if (typed() !== saved) saveSoon(trouble ? 3000 : 1000);
    if (pressed) form.requestSubmit(pressed);
  }

  function saveSoon(delay) {
    waiting ??= setTimeout(save, left() > 0 && left() < 5 ? Math.min(delay / 10, 300) : delay);
  }

  if (form) {
    form.addEventListener("input", () => {
      say("saving", "Saving…");
      saveSoon(1000);
      if (sending === null && typed() === saved) say("saving", "Saved");
    });
    // A save that arrived after the form would put older answers back, so the form waits for it.
    const waitForSave = (event) => {
      if (event.target !== form) return;
      pressed = sending !== null && sending !== typed() && left() > 10 ? event.submitter : null;
      if (!pressed) return;
      event.preventDefault();
      event.stopPropagation();
    };
    document.addEventListener("submit", waitForSave, { capture: true });
    // The form itself now carries the answers.
    form.addEventListener("submit", () => {
      clearTimeout(waiting);
      waiting = null;
      saved = typed();
    });
    document.addEventListener("visibilitychange", () => {
      if (document.hidden && typed() !== saved) sending = null;
      save();
    });
    addEventListener("online", save);
    // Text that this tab kept over a reload has yet to reach the server.
    if (form.hasAttribute("data-restored")) saved = null;
    save();
  }

  async function askTheServer() {
    try {
      const reply = await fetch(timer.dataset.clock, { signal: AbortSignal.timeout(8000) });
      const { seconds_left: seconds } = await reply.json();
      if (seconds > left() + 30) say("timer-news", "Time has been added.");
      endsAt = Date.now() + 1000 * seconds;
      if (seconds && refused) {
        refused = false;
        save();
      }
      return seconds;
    } catch {
      return null;
    }
  }

  // Unsaved text stays on the page, where the student can still see it.
  async function end() {
    if ((await askTheServer()) === 0 && typed() === saved) location.assign(timer.dataset.after);
    else setTimeout(tick, left() ? 0 : 3000);
  }

  let before = left();
  function tick() {
    const seconds = left();
    const whole = Math.ceil(seconds);
    const two = (number) => String(Math.floor(number)).padStart(2, "0");
    const minutes = whole >= 3600 ? `${Math.floor(whole / 3600)}:${two((whole / 60) % 60)}` : Math.floor(whole / 60);
    timer.firstElementChild.textContent = whole ? `${minutes}:${two(whole % 60)} left` : "Time is up";
    timer.classList.toggle("bad", seconds <= 60);
    const passed = (mark) => before > mark && seconds <= mark;
    const minute = [1, 5, 15].find((mark) => passed(60 * mark));
    if (minute) say("timer-news", `${minute} minute${minute > 1 ? "s" : ""} left.`);
    if (passed(0)) say("timer-news", "Time is up.");
    if (form && passed(4)) save();
    before = seconds;
    if (seconds) setTimeout(tick, 250);
    else end();
  }
  tick();
  setInterval(askTheServer, 60000);
  addEventListener("pageshow", (event) => event.persisted && askTheServer());
});
