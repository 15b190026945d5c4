// Keeps the reader's place over a reload. Every page has it, as a run's last ones are not live.
"use strict";

const reloadInPlace = (() => {
  const key = `tdarena place ${location.pathname}`;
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
      scrolled: all(".scroll, pre").map((it) => [it.scrollLeft, it.scrollTop]),
      focus: document.activeElement.matches(FOCUSABLE) && nameOf(document.activeElement),
    };
  }

  function returnTo({ anchor, offset, open, scrolled, focus }) {
    for (const [id, isOpen] of open) document.getElementById(id)?.toggleAttribute("open", isOpen);
    all(".scroll, pre").forEach((it, index) => it.scrollTo(...(scrolled[index] ?? [0, 0])));
    if (focus) all(FOCUSABLE).find((it) => nameOf(it) === focus)?.focus({ preventScroll: true });
    const section = anchor && document.getElementById(anchor);
    scrollTo(0, offset + (section ? section.getBoundingClientRect().top + scrollY : 0));
  }

  const kept = tabMemory.get(key);
  if (kept) {
    tabMemory.set(key, null);
    returnTo(kept);
    // WebKit can run this before the style sheet has come. And it goes back to its own idea of the
    // place if that is allowed as the loading ends.
    addEventListener("load", () => {
      returnTo(kept);
      setTimeout(() => (history.scrollRestoration = "auto"), 500);
    });
  }

  return () => {
    tabMemory.set(key, place());
    history.scrollRestoration = "manual";
    history.replaceState(null, "", location.href.split("#")[0]); // or it would go there again
    location.reload();
  };
})();
