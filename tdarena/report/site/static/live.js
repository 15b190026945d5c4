// Reloads the page when it has been written again. See live.py.
"use strict";

(() => {
  const POLL_MS = 2000;
  // How long a host's cache is given, when a reload brought the old page again.
  const PATIENCE_MS = 30000;
  const { src, dataset: { page, digest } } = document.currentScript;
  const key = `tdarena wanted ${location.pathname}`;

  const load = (name) =>
    new Promise((resolve) => {
      const script = document.createElement("script");
      script.src = new URL(`${name}?${Date.now()}`, src);
      script.onload = script.onerror = ({ type }) => {
        script.remove();
        resolve(type === "load");
      };
      document.head.append(script);
    });

  let touched = -Infinity;
  for (const type of ["wheel", "touchmove", "pointerdown", "keydown"]) {
    addEventListener(type, () => (touched = performance.now()), { passive: true });
  }
  const isBusy = () => performance.now() - touched < 1500 || !getSelection().isCollapsed;

  function sayGone() {
    const notice = document.createElement("p");
    notice.id = "gone";
    notice.className = "notice";
    notice.textContent = "This page is no longer part of the site.";
    if (!document.getElementById("gone")) document.querySelector("main").prepend(notice);
  }

  let site; // the digest that `tdarenaPages` goes with

  async function poll() {
    if (document.hidden || !(await load("site-digest.js"))) return;
    if (site !== window.tdarenaSite) {
      if (!(await load("page-digests.js"))) return;
      site = window.tdarenaSite;
    }
    const wanted = window.tdarenaPages[page];
    if (!wanted) return sayGone();
    const wasJustTried = wanted === tabMemory.get(key) && performance.now() < PATIENCE_MS;
    if (wanted === digest || wasJustTried || isBusy()) return;
    tabMemory.set(key, wanted);
    reloadInPlace();
  }

  const pollLater = () => setTimeout(() => poll().finally(pollLater), POLL_MS);
  pollLater();
})();
