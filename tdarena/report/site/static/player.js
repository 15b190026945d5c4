// Plays the frames that the page holds. It knows no game: `tdarena.viewer` draws each scene.
"use strict";

(() => {
  const { html, viewer, words, drawCourse } = tdarena;
  const part = (id) => document.getElementById(id);

  let match;
  let seat = null; // whose view it is; null for everything
  let frames; // as that seat saw them
  let shown = 0; // the frame
  let isTurned = false;
  let moveCursor; // of the graphs
  let timer = null;

  function writeLog() {
    const lines = frames.map((frame, index) => {
      const start = index === 0 && html("div", { class: "start" }, "Start");
      return html("li", { "data-frame": index }, start, words.inFull(frame, match.namesAt(index), match.names));
    });
    part("log").replaceChildren();
    for (const line of lines) part("log").append(line);
    const explained = frames.flatMap((it) => it.said?.words ?? []);
    part("glossary")?.replaceChildren(...explained.map((it) => html("li", {}, it)));
  }

  const draw = () => match.draw(shown, part("stage"), { seat, isTurned });

  function show(index) {
    const last = frames.length - 1;
    shown = Math.max(0, Math.min(index, last));
    const [frame, isOver] = [frames[shown], shown === last];
    const verdict = [...part("verdict").cloneNode(true).childNodes];
    part("now").replaceChildren(
      html(
        "div",
        {},
        isOver && html("div", { class: "verdict" }, verdict, " ", html("a", { href: "#result" }, "Scores")),
        words.inShort(frame, match.namesAt(shown), match.names),
        shown === 0 && !isOver && !frame.said && html("div", { class: "quiet" }, "The start. The result is at the last move."),
      ),
    );
    part("now").scrollTop = 0;
    part("now").classList.toggle("over", isOver);
    draw();
    if (isEnlarged()) centre(part("stage").querySelector("[data-latest]"));
    part("result").classList.toggle("to-come", !isOver);
    part("scrub").value = shown;
    const where = `Move ${frame.count} of ${frames[last].count}`;
    const keys = { move: frame.move, part: frame.part || null, seat: match.onlySeat === null ? seat : null };
    part("link").textContent = where;
    part("link").href = `#${new URLSearchParams(Object.entries(keys).filter(([, it]) => it !== null))}`;
    part("scrub").setAttribute("aria-valuetext", where);
    moveCursor(shown, where);
    part("log").querySelector("[aria-current]")?.removeAttribute("aria-current");
    part("log").children[shown].setAttribute("aria-current", "step");
  }

  const isEnlarged = () => part("enlarge").getAttribute("aria-pressed") === "true";

  /** Scrolls the enlarged board to an element of it. */
  function centre(element) {
    if (!element) return;
    const [inner, outer] = [element, part("window")].map((it) => it.getBoundingClientRect());
    const [across, down] = [["left", "right"], ["top", "bottom"]].map(
      ([from, to]) => (inner[from] + inner[to] - outer[from] - outer[to]) / 2,
    );
    part("window").scrollBy(across, down);
  }

  function setEnlarged(isOn) {
    part("enlarge").setAttribute("aria-pressed", isOn);
    part("window").tabIndex = isOn ? 0 : -1;
    document.documentElement.classList.toggle("enlarged", isOn);
    draw();
    if (isOn) centre(part("stage").querySelector("[data-latest]") ?? part("stage").querySelector(".board"));
  }

  function turn() {
    isTurned = !isTurned;
    part("turn").setAttribute("aria-pressed", isTurned);
    draw();
  }

  /** The nearest frame, on (1) or back (−1), with a change of a score, a costly move or a fault. */
  function nextEvent(way) {
    const isEvent = ({ scores, moves, faults }, index) =>
      faults.length || moves.some((it) => it.costly) || String(scores) !== String(frames[index - 1].scores);
    let index = shown + way;
    while (index > 0 && index < frames.length - 1 && !isEvent(frames[index], index)) index += way;
    return index;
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

  /** A long sentence is given longer. */
  const pause = () => Number(part("speed").value) * Math.max(1, (frames[shown].said?.text.length ?? 0) / 35);

  function setPlaying(isPlaying) {
    clearTimeout(timer);
    timer = isPlaying ? setTimeout(playOn, pause()) : null;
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
    const isSeat = /^\d+$/.test(chosen) && Number(chosen) < match.names.length;
    seat = match.onlySeat ?? (isSeat ? Number(chosen) : null);
    frames = Array.from({ length: match.length }, (_, index) => match.frame(index, seat));
    part("seat").value = seat ?? "";
    part("log").classList.toggle("one-seat", seat !== null);
    for (const it of document.querySelectorAll("[data-known-to]")) {
      it.hidden = seat !== null && seat !== Number(it.dataset.knownTo);
    }
    writeLog();
    moveCursor = drawCourse(part("course"), frames, match, stopAt);
  }

  const asked = (hash, key) => new URLSearchParams(hash.slice(1)).get(key);

  function frameIn(hash) {
    const first = match.frameOf(Number(asked(hash, "move")) || 0);
    const later = first + Number(asked(hash, "part"));
    return frames[later]?.move === frames[first].move ? later : first;
  }

  function followAddress() {
    clearTimeout(retry);
    setPlaying(false);
    lookFrom(asked(location.hash, "seat"));
    show(frameIn(location.hash));
    scrollRecord();
  }

  /** A link within the page keeps the seat, and one to a part of it keeps the move too. */
  function followLink(event) {
    const hash = event.target.closest("a[href^='#']")?.hash;
    if (!hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (asked(hash, "move") !== null) return stopAt(frameIn(hash));
    if (isEnlarged()) setEnlarged(false);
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
    Escape: () => isEnlarged() && setEnlarged(false),
  };
  /** While a graph has the focus. */
  const GRAPH_KEYS = {
    ArrowDown: KEYS.ArrowLeft,
    ArrowUp: KEYS.ArrowRight,
    PageDown: () => stopAt(nextEvent(-1)),
    PageUp: () => stopAt(nextEvent(1)),
  };

  function listenToKeys() {
    // Space works the control that Tab has reached, but not one that was merely clicked last.
    let isTabbing = false;
    const actionOf = ({ key, target }) => KEYS[key] ?? (target.matches(".area") && GRAPH_KEYS[key]);
    const isOurs = (event) =>
      actionOf(event) &&
      !(event.altKey || event.ctrlKey || event.metaKey) &&
      !(event.key === " " && isTabbing && event.target.matches("button, select, summary"));
    addEventListener("pointerdown", () => (isTabbing = false));
    addEventListener("keydown", (event) => {
      isTabbing ||= event.key === "Tab";
      if (!isOurs(event)) return;
      event.preventDefault();
      actionOf(event)();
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
    part("turn").addEventListener("click", turn);
    part("enlarge").addEventListener("click", () => setEnlarged(!isEnlarged()));
    // Where the button is not shown, the board is large enough as it is.
    part("stage").addEventListener("click", () => part("enlarge").offsetWidth && setEnlarged(!isEnlarged()));
    new ResizeObserver(draw).observe(part("stage"));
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
    match = await tdarena.loadMatch(part("frames").textContent);
    const { scene } = match.frame(0);
    const legend = viewer.legend?.(scene);
    if (legend) part("glossary")?.before(html("p", {}, legend));
    part("scrub").max = match.length - 1;
    for (const id of ["window", "now", "controls", "log", "enlarge"]) part(id).hidden = false;
    part("viewpoint").hidden = match.onlySeat !== null;
    part("turn").hidden = !viewer.canTurn?.(scene);
    followAddress();
    markFaults();
    listen();
  }

  start().catch((error) => {
    part("failure").textContent = `The replay cannot be shown in this browser: ${error.message}`;
    part("failure").hidden = false;
    throw error;
  });
})();
