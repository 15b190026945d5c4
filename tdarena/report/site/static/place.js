// Keeps the reader's place over a reload, and when Back returns to a page. Every page has it, as a
// run's last ones are not live. It runs before the page is first drawn.
"use strict";

const reloadInPlace = (() => {
  // A page can be in the tab's history twice, with a place for each visit.
  if (!history.state?.visit) history.replaceState({ visit: Math.random() }, "");
  const key = `tdarena place ${history.state.visit}`;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const FOCUSABLE = "a, button, summary, [tabindex]";
  const nameOf = (it) => [it.closest("[id]")?.id, it.getAttribute("href") ?? it.ariaLabel ?? it.textContent].join();

  /** Measured from the section in view, since those above it may grow or shrink. */
  function place() {
    const top = (it) => it.getBoundingClientRect().top;
    const anchor = scrollY > 0 && all("main section[id]").findLast((it) => top(it) < innerHeight / 3);
    return {
      anchor: anchor?.id,
      offset: anchor ? -top(anchor) : scrollY,
      open: all("details[id]").map((it) => [it.id, it.open]),
      checked: all("input[id]:checked").map((it) => it.id),
      scrolled: all(".scroll, pre").map((it) => [it.scrollLeft, it.scrollTop]),
      focus: document.activeElement.matches(FOCUSABLE) && nameOf(document.activeElement),
    };
  }

  function returnTo({ anchor, offset, open, checked, scrolled, focus }) {
    for (const [id, isOpen] of open) document.getElementById(id)?.toggleAttribute("open", isOpen);
    for (const input of all("input[id]")) input.checked ||= checked.includes(input.id);
    all(".scroll, pre").forEach((it, index) => it.scrollTo(...(scrolled[index] ?? [0, 0])));
    if (focus) all(FOCUSABLE).find((it) => nameOf(it) === focus)?.focus({ preventScroll: true });
    const section = anchor && document.getElementById(anchor);
    scrollTo(0, offset + (section ? section.getBoundingClientRect().top + scrollY : 0));
  }

  const kept = tabMemory.get(key);
  if (kept) {
    // Or a long page would be drawn from its top while the rest of it is still being read.
    document.documentElement.style.visibility = "hidden";
    addEventListener("DOMContentLoaded", () => {
      document.documentElement.style.visibility = "";
      returnTo(kept);
    });
    // WebKit can run that before the style sheet has come. And it goes back to its own idea of the
    // place if that is allowed as the loading ends.
    addEventListener("load", () => {
      returnTo(kept);
      setTimeout(() => (history.scrollRestoration = "auto"), 500);
    });
  }
  addEventListener("pagehide", () => tabMemory.set(key, place()));

  return () => {
    history.scrollRestoration = "manual";
    history.replaceState(history.state, "", location.href.split("#")[0]); // or it would go there again
    location.reload();
  };
})();
