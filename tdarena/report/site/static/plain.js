// The viewer of a game that has none of its own: the players, and its text or its diagram.
"use strict";

tdarena.viewer = (() => {
  const { html, panel, boards } = tdarena;

  const linesOf = (picture) => picture.trimEnd().split("\n").map((line) => [...line]);

  /** A line, with what has changed in it marked. One that has changed its length is all new. */
  function marked(line, before) {
    if (before?.length !== line.length) return line.join("");
    const parts = [""];
    line.forEach((letter, at) => {
      if (letter === before[at]) parts[parts.length - 1] += letter;
      else parts.push(html("mark", {}, letter), "");
    });
    return parts;
  }

  /** Sized to fill the stage. A line too long to be the row of a board is wrapped. */
  function text(picture, before) {
    const [lines, earlier] = [linesOf(picture), typeof before === "string" ? linesOf(before) : []];
    const widest = lines.reduce((most, line) => Math.max(most, line.length), 1);
    // A letter for each place, with nothing between: it is spaced out to make the places square.
    const isGrid = lines.length > 2 && lines.every((it) => it.length === widest && !it.includes(" "));
    const isComparable = widest <= 80 && earlier.length === lines.length;
    const shown = lines.map((line, at) => [at > 0 && "\n", marked(line, isComparable ? earlier[at] : null)]);
    const kind = widest > 80 ? "prose" : isGrid && "places";
    const box = html("pre", { tabindex: 0, class: kind }, html("span", {}, shown));
    box.style.setProperty("--columns", widest);
    box.style.setProperty("--lines", lines.length);
    return box;
  }

  const canTurn = ({ picture }) => picture.board === "chess";

  function draw({ picture, movers, scores }, { names, seat: watcher, before, isOver, isTurned, result }) {
    // Many games have no score but who won, and a row of noughts would say nothing.
    const hasScores = scores?.some(Boolean);
    const players = names.map((name, seat) => {
      const isActive = !isOver && movers.includes(seat);
      const score = isOver ? result[seat] : hasScores && +scores[seat].toFixed(3);
      const facts = [picture.sides?.[seat], picture.notes?.[seat]].filter(Boolean).join(" · ");
      const side = picture.sides && html("div", { class: "quiet side detail" }, facts);
      return panel(seat, name, { score, isActive, status: isActive && "to move" }, side);
    });
    // A player of chess has its own side at the bottom, and each name stands at its own end.
    const isBlackBelow = canTurn({ picture }) && isTurned !== (picture.sides[watcher] === "Black");
    if (canTurn({ picture }) && isBlackBelow === (picture.sides[0] === "Black")) players.reverse();
    return html(
      "div",
      {},
      html("div", { class: "caption" }, html("strong", {}, picture.caption || "\u00a0")),
      html(
        "div",
        { class: "beside" },
        picture.rows ? boards.draw(picture, before?.picture, isBlackBelow) : text(picture, before?.picture),
        html("div", { class: "panels" }, players),
      ),
    );
  }

  const style = `
    .beside pre { display: grid; place-content: safe center; height: var(--board-height); max-height: none;
      margin: 0; padding: 0.6rem 0.8rem; line-height: 1.25;
      font-size: clamp(0.55rem, min((var(--board-width) - 2rem) / var(--columns) / var(--pitch, 0.62),
        (var(--board-height) - 1.5rem) / var(--lines) / 1.27), var(--largest, 1.6rem)); }
    .beside .places { letter-spacing: 0.64em; --pitch: 1.27; --largest: 3rem; }
    .beside .places > span { margin-right: -0.64em; }
    .beside mark { border-radius: 0.2em; background: var(--gold); color: #2b2005; }
    .places mark { margin: 0 0.32em 0 -0.32em; padding-inline: 0.32em; letter-spacing: 0; }
    .beside .prose { font-size: 0.85rem; white-space: pre-wrap; }
    .side { font-size: 0.8rem; }
    ${boards.style}`;

  return { draw, canTurn, style };
})();
