// Runs in every frame before its own scripts. In a webview it notes when certain elements appear, and the longest task.
/* global window, document, location, MutationObserver, PerformanceObserver, setTimeout */

const appeared = { textarea: [], ".card": [], ".reply hr": [] };
const bench = (window.bench = { appeared, longestTask: 0 });
const known = new WeakSet();

function look() {
  for (const [selector, times] of Object.entries(appeared)) {
    for (const element of document.querySelectorAll(selector)) {
      if (!known.has(element)) times.push(Date.now());
      known.add(element);
    }
  }
}

function watch() {
  // A new frame starts on a blank document, and keeps its window when the real one arrives.
  if (location.href === "about:blank") return void setTimeout(watch, 1);
  look();
  new MutationObserver(look).observe(document, { childList: true, subtree: true });
  new PerformanceObserver((tasks) => {
    for (const { duration } of tasks.getEntries()) bench.longestTask = Math.max(bench.longestTask, duration);
  }).observe({ type: "longtask" });
}

if (window.frameElement) watch();
