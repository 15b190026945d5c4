// Runs the show. show/script.py says what its scenes, ticks and steps are.
"use strict";

(() => {
  const screen = document.getElementById("screen");
  const scenes = [...document.querySelectorAll("template.scene")];
  const steps = JSON.parse(document.getElementById("steps").content.textContent);
  // A press during a match goes on to so many frames before its end.
  const LAST_FRAMES = 6;
  const SMALLEST_REM = 0.72;
  const SPEEDS = [0.5, 0.75, 1, 1.5, 2, 3, 5];

  let index = 0; // of the step
  let tick = 0;
  let scene = null;
  let timer = null;
  let isPaused = false;
  let speed = tabMemory.get("tdarena show speed") ?? 1;

  /** Gives a function that leaves in `root` only the parts that are due at a tick. */
  function clockOf(root) {
    const parts = [...root.querySelectorAll("[data-from], [data-until]")].map((part) => ({
      part,
      gap: new Comment(),
      from: Number(part.dataset.from ?? 0),
      until: Number(part.dataset.until ?? Infinity),
    }));
    return (now) => {
      for (const { part, gap, from, until } of parts) {
        const [coming, going] = from <= now && now <= until ? [part, gap] : [gap, part];
        if (going.parentNode) going.replaceWith(coming);
        if (from === now && now > 0) part.classList.add("new");
      }
    };
  }

  /** Labels that a viewer can do without, and that are too small here for a room to read. */
  function hideFinePrint(root) {
    const sizeOf = (it) => parseFloat(getComputedStyle(it).fontSize);
    const least = sizeOf(document.documentElement) * SMALLEST_REM;
    const labels = [...root.querySelectorAll("text.fine-print")];
    for (const label of labels.filter((it) => sizeOf(it) * it.getScreenCTM()?.a < least)) label.remove();
  }

  /** A scene whose ticks are the frames of a match, each left up for as long as it takes to read. */
  async function matchScene(root, setClock, frames) {
    const match = await tdarena.loadMatch(frames);
    const part = (name) => root.querySelector(`.${name}`);
    const last = match.length - 1;
    return {
      last,
      hurried: (now) => (now < last - LAST_FRAMES ? last - LAST_FRAMES : last),
      wait: (now) => Math.min(1200 + 30 * (match.sentence(now) + match.words(now).join("")).length, 9000),
      draw(now) {
        setClock(now === last ? 1 : 0);
        part("sentence").textContent = match.sentence(now);
        if (now < last) part("words").textContent = match.words(now).join(" ");
        match.draw(now, part("stage"));
        hideFinePrint(root);
      },
    };
  }

  async function build(number) {
    const root = document.importNode(scenes[number].content.firstElementChild, true);
    const [setClock, frames] = [clockOf(root), root.querySelector(".frames")];
    root.querySelectorAll(".confetti i").forEach((piece) => {
      for (const name of ["--across", "--late", "--spin"]) piece.style.setProperty(name, Math.random());
    });
    const own = frames ? await matchScene(root, setClock, frames.content.textContent) : { draw: setClock };
    return { number, root, ...own };
  }

  const lastTick = () => scene.last ?? steps[index].last;

  /** What is too much for the screen, such as very long rules, is drawn smaller. */
  function fit() {
    scene.root.style.zoom = "";
    for (let zoom = 0.95; zoom > 0.3 && screen.scrollHeight > screen.clientHeight + 1; zoom -= 0.05) {
      scene.root.style.zoom = zoom;
    }
  }

  function draw() {
    clearTimeout(timer);
    scene.draw(tick);
    fit();
    try {
      history.replaceState(history.state, "", `#${index}.${tick}`);
    } catch {
      // Browsers allow only so many changes of address in a while. The next one makes up for it.
    }
    if (tick < lastTick() && !isPaused) {
      timer = setTimeout(() => inTurn(() => runTo(tick + 1)), (scene.wait?.(tick) ?? steps[index].tick_ms) / speed);
    }
  }

  function runTo(wanted) {
    tick = Math.max(steps[index].first, Math.min(wanted, lastTick()));
    draw();
  }

  async function go(wanted, wantedTick = 0) {
    clearTimeout(timer);
    index = Math.max(0, Math.min(wanted, steps.length - 1));
    if (scene?.number !== steps[index].scene) {
      scene = await build(steps[index].scene);
      screen.replaceChildren(scene.root);
      // A viewer's own style is for its drawing, and may use the names that other scenes do.
      for (const sheet of document.adoptedStyleSheets) sheet.disabled = !scene.root.matches(".match-scene");
    }
    runTo(wantedTick);
  }

  // A match is unpacked in the background, and a press that comes meanwhile waits its turn.
  let busy = Promise.resolve();

  function inTurn(action) {
    busy = busy.then(action).catch((error) => {
      // The key still goes on from here.
      scene = { number: null, root: screen, last: tick, draw() {} };
      screen.textContent = `This step cannot be shown in this browser: ${error.message}`;
      reportError(error);
    });
  }

  function sayPace(text) {
    const pace = document.getElementById("pace");
    pace.textContent = text;
    pace.getAnimations().forEach((animation) => animation.cancel());
    if (!isPaused) pace.animate({ visibility: ["visible", "hidden"] }, { duration: 1500, fill: "forwards" });
  }

  function setPaused(wanted) {
    isPaused = wanted;
    sayPace(isPaused ? "Paused" : "");
  }

  /** The first press ends what is running, so that no result is passed by unseen. */
  function forward() {
    if (isPaused && tick < lastTick()) return pause();
    setPaused(false);
    if (tick < lastTick()) return runTo(scene.hurried?.(tick) ?? Infinity);
    if (index < steps.length - 1) return go(index + 1);
  }

  function pause() {
    setPaused(!isPaused);
    draw();
  }

  function changeSpeed(by) {
    speed = SPEEDS[SPEEDS.indexOf(speed) + by] ?? speed;
    tabMemory.set("tdarena show speed", speed);
    sayPace(`Pace ${speed}×`);
    draw();
  }

  function skip() {
    const landmark = steps.findIndex((step, each) => each > index && step.is_landmark);
    if (landmark > 0) return go(landmark);
  }

  const back = () => go(index - 1, Infinity);
  const fullScreen = () =>
    (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.())?.catch(() => {});
  // A presenter's remote sends the arrows, or Page Up and Page Down.
  const KEYS = {
    " ": forward, enter: forward, arrowright: forward, arrowdown: forward, pagedown: forward,
    backspace: back, arrowleft: back, arrowup: back, pageup: back,
    home: () => go(0), s: skip, p: pause, f: fullScreen,
    "+": () => changeSpeed(1), "=": () => changeSpeed(1), "-": () => changeSpeed(-1),
  };

  addEventListener("keydown", (event) => {
    const action = KEYS[event.key.toLowerCase()];
    const isForLink = event.key === "Enter" && event.target.matches("a");
    if (!action || isForLink || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    // A key that is held a moment too long must not run on to a result.
    if (!event.repeat) inTurn(action);
  });
  addEventListener("click", ({ target, clientX }) => {
    if (!target.closest("a")) inTurn(clientX < innerWidth / 6 ? back : forward);
  });
  addEventListener("resize", () => inTurn(draw));

  function followAddress() {
    const [step, at] = location.hash.slice(1).split(".").map((it) => parseInt(it) || 0);
    inTurn(() => go(step, at));
  }

  addEventListener("hashchange", followAddress);
  followAddress();
})();
