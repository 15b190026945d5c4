// The viewer of a game that has none of its own: the players, and its text or its diagram.
"use strict";

tdarena.viewer = (() => {
  const { html, svg, at, label, panel } = tdarena;
  const times = (count, draw) => Array.from({ length: count }, (_, index) => draw(index));
  const eachPlace = (rows, draw) => rows.map((row, y) => [...row].map((it, x) => draw(it, x, y)));

  // Drawn, since fonts differ in which pieces they have, and some make the pawn an emoji.
  const BASE = "M-13 17v-4h26v4z";
  const PIECES = {
    p: ["pawn", "M-9 13Q-3 6-3-1h-3v-2.5h3a5.5 5.5 0 1 1 6 0h3V-1H3Q3 6 9 13z"],
    r: ["rook", "M-9 13l2-18-4-3v-8h5v3h3.5v-3h5v3H6v-3h5v8l-4 3 2 18z"],
    n: ["knight", "M-8 13Q-7 5 0-2L-9 3l-5-5 8-11v-5l4 3Q13-13 11 13zM-5-8h1"],
    b: ["bishop", "M-8 13l4-7Q-14-3-1-14a2.5 2.5 0 1 1 2 0Q14-3 4 6l4 7zM4-9-1-2"],
    q: ["queen", "M-9 13-16-10-8 0-7-15-2-2 0-18 2-2 7-15 8 0 16-10 9 13z"],
    k: ["king", "M-9 13C-21-5-9-11-2-5v-6h-4v-4h4v-4h4v4h4v4H2v6C9-11 21-5 9 13zM0-3V9"],
  };
  const SQUARE = 44;

  function piece(letter) {
    const [name, outline] = PIECES[letter.toLowerCase()];
    const side = letter === letter.toUpperCase() ? "white" : "black";
    return svg("path", { class: `piece ${side}`, d: outline + BASE }, svg("title", {}, `${side} ${name}`));
  }

  function chess(rows, isChanged) {
    const square = (letter, x, y) => {
      const shade = `${(x + y) % 2 ? "dark" : "light"}${isChanged(x, y) ? " changed" : ""}`;
      const corner = -SQUARE / 2;
      return at(
        x * SQUARE, y * SQUARE,
        svg("rect", { class: shade, x: corner, y: corner, width: SQUARE, height: SQUARE }),
        letter.toLowerCase() in PIECES && piece(letter),
      );
    };
    return eachPlace(rows, square);
  }

  function go(rows, isChanged) {
    const size = rows.length;
    const end = (size - 1) * SQUARE;
    const lines = times(size, (index) => `M0 ${index * SQUARE}H${end}M${index * SQUARE} 0V${end}`);
    const edge = size < 13 ? 2 : 3;
    const stars = size < 9 ? [] : [edge, size - 1 - edge, ...(size % 2 ? [(size - 1) / 2] : [])];
    const point = (letter, x, y) => {
      const side = { X: "black", O: "white" }[letter];
      const isStar = stars.includes(x) && stars.includes(y) && (size > 13 || x === y || x + y === size - 1);
      const drawn = [
        isStar && svg("circle", { r: 4, fill: "#3b2a12" }),
        side && svg("circle", { class: `stone ${side}`, r: SQUARE * 0.47 }, svg("title", {}, `${side} stone`)),
        isChanged(x, y) && svg("circle", { class: side ? "placed" : "taken", r: SQUARE / 4 }),
      ];
      return drawn.some(Boolean) && at(x * SQUARE, y * SQUARE, drawn);
    };
    const corner = -SQUARE / 2;
    return [
      svg("rect", { x: corner, y: corner, width: size * SQUARE, height: size * SQUARE, fill: "#e2b96f" }),
      svg("path", { d: lines.join(""), stroke: "#3b2a12", "stroke-width": 1.2 }),
      eachPlace(rows, point),
    ];
  }

  function diagram({ board, rows }, before) {
    const isChanged = (x, y) => Boolean(before?.rows) && before.rows[y]?.[x] !== rows[y][x];
    const letters = board === "go" ? "ABCDEFGHJKLMNOPQRSTUVWXYZ" : "abcdefghijklmnopqrstuvwxyz";
    const [columns, margin] = [rows[0].length, 14 + rows.length];
    const [left, bottom] = [-SQUARE / 2 - margin, (rows.length - 0.5) * SQUARE];
    const name = (text, x, y) => label(text, margin * 0.62, { x, y, fill: "var(--quiet)" });
    const viewBox = [left, -SQUARE / 2, columns * SQUARE + margin, rows.length * SQUARE + margin];
    return svg(
      "svg",
      { class: `board ${board}`, viewBox: viewBox.join(" ") },
      { chess, go }[board](rows, isChanged),
      times(columns, (x) => name(letters[x], x * SQUARE, bottom + margin / 2)),
      times(rows.length, (y) => name(rows.length - y, left + margin / 2, y * SQUARE)),
    );
  }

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

  function draw({ picture, movers, scores }, { names, before, isOver }) {
    // Many games have no score but who won, and a row of noughts would say nothing.
    const hasScores = scores && (isOver || scores.some(Boolean));
    const players = names.map((name, seat) => {
      const isActive = !isOver && movers.includes(seat);
      const score = hasScores && +scores[seat].toFixed(3);
      const side = picture.sides && html("div", { class: "quiet side" }, picture.sides[seat]);
      return panel(seat, name, { score, isActive, status: isActive && "to move" }, side);
    });
    return html(
      "div",
      {},
      picture.caption && html("div", { class: "caption" }, html("strong", {}, picture.caption)),
      html(
        "div",
        { class: "beside" },
        picture.rows ? diagram(picture, before?.picture) : text(picture, before?.picture),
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
    .light { fill: #eedfc0; }
    .dark { fill: #b08a62; }
    .light.changed { fill: #f3e57d; }
    .dark.changed { fill: #cdb448; }
    .piece, .stone { stroke: #17130e; stroke-width: 1.4; stroke-linejoin: round; stroke-linecap: round; }
    .white { fill: #fffdf6; }
    .black { fill: #2e2a26; }
    .placed { fill: none; stroke: #e0492f; stroke-width: 4; }
    .taken { fill: none; stroke: #3b2a12; stroke-width: 2; stroke-dasharray: 4 4; }`;

  return { draw, style };
})();
