// Plays the frames that the page holds. It knows no game: `tdarena.viewer` draws each scene.
"use strict";

(() => {
  const { html, badge, viewer } = tdarena;
  const part = (id) => document.getElementById(id);

  let names, frames;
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

  function duration(us) {
    return us >= 1e6 ? `${(us / 1e6).toFixed(1)} s` : `${(us / 1e3).toFixed(us < 9995 ? 2 : 0)} ms`;
  }

  function moveLine({ number, seat, move, source, us, note }) {
    return html(
      "div",
      { class: "move", "data-seat": seat },
      html("span", { class: "count" }, number),
      badge(seat),
      html("span", { class: "made" }, move),
      html("span", { class: "how" }, typeof us === "number" ? duration(us) : source),
      note && html("q", {}, note),
    );
  }

  function faultLine({ seat, kind, detail, hint }) {
    return html(
      "div",
      { class: "fault" },
      html("strong", {}, html("bdi", {}, names[seat]), `: ${kind} fault.`),
      detail && ` It ${detail}.`,
      hint && html("div", { class: "quiet" }, hint),
    );
  }

  function newsLine({ event }) {
    const { type, ...fields } = event;
    const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));
    const facts = Object.entries(fields).map(([key, value]) => `${key} ${plain(value)}`);
    const told = viewer.tell?.(event, names) ?? `${type}: ${facts.join(", ")}`;
    return told && html("div", { class: "news" }, told);
  }

  function writeLog() {
    part("log").replaceChildren();
    frames.map(visible).forEach(({ faults, moves, news }, index) => {
      const start = index === 0 && html("div", { class: "start" }, "Start");
      const lines = [start, faults.map(faultLine), moves.map(moveLine), news.map(newsLine)];
      part("log").append(html("li", { "data-frame": index }, lines));
    });
  }

  /** The number of a frame's last move. One that a fault cut short has the number it awaited. */
  function moveAt(index) {
    return index === 0 ? 0 : (frames[index].moves.at(-1)?.number ?? moveAt(index - 1) + 1);
  }

  function show(index) {
    const last = frames.length - 1;
    shown = Math.max(0, Math.min(index, last));
    const { scene, moves } = visible(frames[shown]);
    const before = shown ? visible(frames[shown - 1]).scene : null;
    part("stage").replaceChildren(viewer.draw(scene, { names, seat, moves, before }));
    part("result").hidden = shown < last;
    part("scrub").value = shown;
    part("link").textContent = `Move ${moveAt(shown)} of ${moveAt(last)}`;
    part("link").href = `#move=${moveAt(shown)}${seat === null ? "" : `&seat=${seat}`}`;
    part("scrub").setAttribute("aria-valuetext", part("link").textContent);

    const log = part("log");
    const line = log.children[shown];
    log.querySelector("[aria-current]")?.removeAttribute("aria-current");
    line.setAttribute("aria-current", "step");
    // Not scrollIntoView, which would move the page as well.
    log.scrollTop = line.offsetTop - Math.max(0, (log.clientHeight - line.offsetHeight) / 2);
  }

  function pause() {
    clearTimeout(timer);
    timer = null;
    part("play").setAttribute("aria-pressed", false);
  }

  /** Stop at a frame, and keep its link in the address bar. */
  function go(index) {
    pause();
    show(index);
    try {
      history.replaceState(null, "", part("link").href);
    } catch {
      // Safari refuses when it is asked too often, as in a long scrub.
    }
  }

  function playOn() {
    if (shown === frames.length - 1) return go(shown);
    timer = setTimeout(() => {
      show(shown + 1);
      playOn();
    }, Number(part("speed").value));
  }

  function playOrPause() {
    if (timer !== null) return go(shown);
    if (shown === frames.length - 1) show(0);
    part("play").setAttribute("aria-pressed", true);
    playOn();
  }

  function lookFrom(chosen) {
    seat = /^\d+$/.test(chosen) && Number(chosen) < names.length ? Number(chosen) : null;
    part("seat").value = seat ?? "";
    part("log").classList.toggle("one-seat", seat !== null);
    writeLog();
  }

  function followLink() {
    const link = new URLSearchParams(location.hash.slice(1));
    const move = Number(link.get("move")) || 0;
    const index = frames.findIndex((_, each) => moveAt(each) >= move);
    pause();
    lookFrom(link.get("seat"));
    show(index < 0 ? frames.length - 1 : index);
  }

  const KEYS = {
    Home: () => go(0),
    ArrowLeft: () => go(shown - 1),
    " ": playOrPause,
    ArrowRight: () => go(shown + 1),
    End: () => go(Infinity),
  };

  function listen() {
    const buttons = { first: "Home", back: "ArrowLeft", play: " ", next: "ArrowRight", last: "End" };
    for (const [id, key] of Object.entries(buttons)) part(id).addEventListener("click", KEYS[key]);
    part("scrub").addEventListener("input", ({ target }) => go(Number(target.value)));
    part("seat").addEventListener("change", ({ target }) => {
      lookFrom(target.value);
      go(shown);
    });
    part("log").addEventListener("click", ({ target }) => {
      const line = target.closest("li");
      if (line) go(Number(line.dataset.frame));
    });
    addEventListener("hashchange", followLink);
    addEventListener("keydown", (event) => {
      if (!KEYS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
      if (event.key === " " && event.target.matches("button, select, summary")) return;
      event.preventDefault();
      KEYS[event.key]();
    });
  }

  async function start() {
    ({ names, frames } = await unpack(part("frames").textContent));
    if (viewer.style) {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(viewer.style);
      document.adoptedStyleSheets = [sheet];
    }
    part("scrub").max = frames.length - 1;
    for (const id of ["viewpoint", "stage", "controls", "log"]) part(id).hidden = false;
    followLink();
    listen();
  }

  start().catch((error) => {
    part("failure").textContent = `The replay cannot be shown in this browser: ${error.message}`;
    part("failure").hidden = false;
    throw error;
  });
})();
