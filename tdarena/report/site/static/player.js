// Plays the frames that the page holds. It knows no game: `tdarena.viewer` draws each scene.
"use strict";

(() => {
  const { html, viewer, words } = tdarena;
  const part = (id) => document.getElementById(id);

  let bots, frames;
  let standIns; // for each seat that a stand-in took over, the move from which it did
  let shown = 0; // the frame
  let seat = null; // whose view it is; null for everything
  let timer = null;

  async function unpack(text) {
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Response(stream).json();
  }

  /** A frame less all that the chosen seat was not told. Nothing is drawn but from this. */
  function visible(frame) {
    if (seat === null) return frame;
    return {
      scene: seat in frame.seen ? frame.seen[seat] : frame.scene,
      moves: frame.moves.map((it) =>
        it.seat === seat ? it : { number: it.number, seat: it.seat, move: it.heard },
      ),
      // What a fault says can list the moves that were legal, and so give a hand away.
      faults: frame.faults.map((it) => (it.seat === seat ? it : { seat: it.seat, kind: it.kind })),
      news: frame.news.filter((it) => it.to.includes(seat)),
    };
  }

  /** The number of a frame's last move. One that a fault cut short has the number it awaited. */
  function moveAt(index) {
    return index === 0 ? 0 : (frames[index].moves.at(-1)?.number ?? moveAt(index - 1) + 1);
  }

  function frameOf(move) {
    const index = frames.findIndex((_, each) => moveAt(each) >= move);
    return index < 0 ? frames.length - 1 : index;
  }

  const namesAt = (index) =>
    bots.map((bot, each) => (standIns[each] <= moveAt(index) ? `Stand-in for ${bot}` : bot));

  function writeLog() {
    part("log").replaceChildren();
    frames.map(visible).forEach((frame, index) => {
      const start = index === 0 && html("div", { class: "start" }, "Start");
      const lines = words.inFull(frame, namesAt(index), bots);
      part("log").append(html("li", { "data-frame": index }, start, lines));
    });
  }

  // The least that a scene has had to be scaled by, so that the board keeps still.
  let scale = 1;

  function fitStage() {
    const scene = part("stage").firstElementChild;
    scale = Math.min(scale, part("stage").clientHeight / scene.offsetHeight || 1);
    scene.style.scale = scale;
  }

  function show(index) {
    const last = frames.length - 1;
    shown = Math.max(0, Math.min(index, last));
    const [frame, names, isOver] = [visible(frames[shown]), namesAt(shown), shown === last];
    const before = shown ? visible(frames[shown - 1]).scene : null;
    const drawn = viewer.draw(frame.scene, { names, seat, moves: frame.moves, before, isOver });
    part("stage").replaceChildren(html("div", {}, drawn));
    const verdict = [...part("verdict").cloneNode(true).childNodes];
    part("now").replaceChildren(
      html(
        "div",
        {},
        isOver && html("div", { class: "verdict" }, verdict, " ", html("a", { href: "#result" }, "Scores")),
        words.inShort(frame, names, bots),
        shown === 0 && !isOver && html("div", { class: "quiet" }, "The start. The result is at the last move."),
      ),
    );
    part("now").classList.toggle("over", isOver);
    fitStage();
    part("result").classList.toggle("to-come", !isOver);
    part("scrub").value = shown;
    part("link").textContent = `Move ${moveAt(shown)} of ${moveAt(last)}`;
    part("link").href = `#move=${moveAt(shown)}${seat === null ? "" : `&seat=${seat}`}`;
    part("scrub").setAttribute("aria-valuetext", part("link").textContent);
    part("log").querySelector("[aria-current]")?.removeAttribute("aria-current");
    part("log").children[shown].setAttribute("aria-current", "step");
  }

  /** Not by scrollIntoView, which would move the page as well. */
  function scrollRecord() {
    const [record, line] = [part("record"), part("log").children[shown]];
    const room = record.clientHeight - line.offsetHeight;
    const above = shown === frames.length - 1 ? room - part("result").offsetHeight - 16 : room / 2;
    record.scrollTop = line.offsetTop - Math.max(0, above);
  }

  // Browsers refuse more than about 100 changes of address in ten seconds, so the last ones wait.
  let changes = [];
  let retry = null;

  function keepAddress() {
    clearTimeout(retry);
    changes = changes.filter((time) => time > performance.now() - 1000);
    try {
      if (changes.length < 9) {
        changes.push(performance.now());
        return history.replaceState(null, "", part("link").href);
      }
    } catch {
      // An older Safari allows fewer still.
    }
    retry = setTimeout(keepAddress, 50);
  }

  function moveTo(index) {
    show(index);
    scrollRecord();
    keepAddress();
  }

  function setPlaying(isPlaying) {
    clearTimeout(timer);
    timer = isPlaying ? setTimeout(playOn, Number(part("speed").value)) : null;
    part("play").setAttribute("aria-pressed", isPlaying);
    part("now").setAttribute("aria-live", isPlaying ? "off" : "polite");
  }

  function playOn() {
    moveTo(shown + 1);
    setPlaying(shown < frames.length - 1);
  }

  function stopAt(index) {
    setPlaying(false);
    moveTo(index);
  }

  function playOrPause() {
    if (timer === null && shown === frames.length - 1) moveTo(0);
    setPlaying(timer === null);
  }

  function lookFrom(chosen) {
    seat = /^\d+$/.test(chosen) && Number(chosen) < bots.length ? Number(chosen) : null;
    part("seat").value = seat ?? "";
    part("log").classList.toggle("one-seat", seat !== null);
    for (const it of document.querySelectorAll("[data-known-to]")) {
      it.hidden = seat !== null && seat !== Number(it.dataset.knownTo);
    }
    writeLog();
  }

  const asked = (hash, key) => new URLSearchParams(hash.slice(1)).get(key);

  function followAddress() {
    clearTimeout(retry);
    setPlaying(false);
    lookFrom(asked(location.hash, "seat"));
    show(frameOf(Number(asked(location.hash, "move")) || 0));
    scrollRecord();
  }

  /** A link within the page keeps the seat, and one to a part of it keeps the move too. */
  function followLink(event) {
    const hash = event.target.closest("a[href^='#']")?.hash;
    if (!hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (asked(hash, "move") !== null) return stopAt(frameOf(Number(asked(hash, "move"))));
    const target = part(hash.slice(1));
    target.tabIndex = 0;
    target.focus({ preventScroll: true });
    target.scrollIntoView({ block: "nearest" });
  }

  const KEYS = {
    Home: () => stopAt(0),
    ArrowLeft: () => stopAt(shown - 1),
    " ": playOrPause,
    ArrowRight: () => stopAt(shown + 1),
    End: () => stopAt(Infinity),
  };

  function listenToKeys() {
    // Space works the control that Tab has reached, but not one that was merely clicked last.
    let isTabbing = false;
    const isOurs = (event) =>
      KEYS[event.key] &&
      !(event.altKey || event.ctrlKey || event.metaKey) &&
      !(event.key === " " && isTabbing && event.target.matches("button, select, summary"));
    addEventListener("pointerdown", () => (isTabbing = false));
    addEventListener("keydown", (event) => {
      isTabbing ||= event.key === "Tab";
      if (!isOurs(event)) return;
      event.preventDefault();
      KEYS[event.key]();
    });
    // It is as Space comes up that a button is pressed.
    addEventListener("keyup", (event) => isOurs(event) && event.preventDefault());
  }

  function listen() {
    const buttons = { first: "Home", back: "ArrowLeft", play: " ", next: "ArrowRight", last: "End" };
    for (const [id, key] of Object.entries(buttons)) part(id).addEventListener("click", KEYS[key]);
    part("scrub").addEventListener("input", ({ target }) => stopAt(Number(target.value)));
    part("seat").addEventListener("change", ({ target }) => {
      lookFrom(target.value);
      stopAt(shown);
    });
    part("log").addEventListener("click", ({ target }) => {
      const line = target.closest("li");
      if (!line) return;
      // The list is not scrolled, or a second click would land on another move.
      setPlaying(false);
      show(Number(line.dataset.frame));
      keepAddress();
    });
    addEventListener("click", followLink);
    addEventListener("hashchange", followAddress);
    new ResizeObserver(() => {
      scale = 1;
      fitStage();
    }).observe(part("stage"));
    // Not for height alone, which changes as a phone's address bar comes and goes.
    let width = innerWidth;
    addEventListener("resize", () => {
      if (innerWidth !== width) scrollRecord();
      width = innerWidth;
    });
    listenToKeys();
  }

  function markFaults() {
    frames.forEach(({ faults }, index) => {
      if (!faults.length) return;
      const mark = html("span", { class: "fault-mark", "aria-hidden": true });
      mark.style.setProperty("--along", index / (frames.length - 1 || 1));
      part("track").append(mark);
    });
  }

  async function start() {
    ({ names: bots, stand_ins: standIns, frames } = await unpack(part("frames").textContent));
    if (viewer.style) {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(viewer.style);
      document.adoptedStyleSheets = [sheet];
    }
    const legend = viewer.legend?.(frames[0].scene);
    if (legend) part("rules")?.append(html("p", {}, legend));
    part("scrub").max = frames.length - 1;
    markFaults();
    for (const id of ["viewpoint", "stage", "now", "controls", "log"]) part(id).hidden = false;
    followAddress();
    listen();
  }

  start().catch((error) => {
    part("failure").textContent = `The replay cannot be shown in this browser: ${error.message}`;
    part("failure").hidden = false;
    throw error;
  });
})();
