// A timed attempt's countdown. The server keeps the real time.
"use strict";

addEventListener("DOMContentLoaded", () => {
  const timer = document.getElementById("timer");
  const say = (id, text) => {
    const place = document.getElementById(id);
    if (place.textContent !== text) place.textContent = text;
  };

  // The wall clock keeps running while a laptop sleeps. The server tells the time that was left
  // when a request reached it, so it is counted from the request, however slow the reply was.
  const [load] = performance.getEntriesByType("navigation");
  let endsAt = Date.now() - (performance.now() - load.requestStart) + 1000 * timer.dataset.seconds;
  const left = () => Math.max((endsAt - Date.now()) / 1000, 0);

  async function askTheServer() {
    try {
      const askedAt = Date.now();
      const reply = await fetch(timer.dataset.clock, { signal: AbortSignal.timeout(8000) });
      const { seconds_left: seconds } = await reply.json();
      if (seconds > left() + 30) say("timer-news", "Time has been added.");
      endsAt = askedAt + 1000 * seconds;
      return seconds;
    } catch {
      return null;
    }
  }

  // Unsaved text stays on the page, where the student can still see it.
  async function end() {
    if ((await askTheServer()) === 0 && !document.querySelector("[data-unsaved]")) location.assign(timer.dataset.after);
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
    document.dispatchEvent(new CustomEvent("clock", { detail: seconds }));
    before = seconds;
    if (seconds) setTimeout(tick, 250);
    else end();
  }
  tick();
  setInterval(askTheServer, 60000);
  addEventListener("pageshow", (event) => event.persisted && askTheServer());
});
