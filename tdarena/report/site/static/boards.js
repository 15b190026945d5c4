// Draws a `Diagram`: the boards of chess, Go and Connect Four.
"use strict";

tdarena.boards = (() => {
  const { svg, at, label, PAINTS } = tdarena;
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

  function chess(rows, { isChanged, isMarked }) {
    const square = (letter, x, y) => {
      const shade = `${(x + y) % 2 ? "dark" : "light"}${isChanged(x, y) ? " changed" : ""}`;
      const corner = -SQUARE / 2;
      return at(
        x * SQUARE, y * SQUARE,
        svg("rect", { class: shade, x: corner, y: corner, width: SQUARE, height: SQUARE, "data-latest": isChanged(x, y) }),
        isMarked(x, y) && svg("circle", { class: "check", r: SQUARE * 0.47 }, svg("title", {}, "check")),
        letter.toLowerCase() in PIECES && piece(letter),
      );
    };
    return eachPlace(rows, square);
  }

  function go(rows, { isChanged }) {
    const size = rows.length;
    const end = (size - 1) * SQUARE;
    const lines = times(size, (index) => `M0 ${index * SQUARE}H${end}M${index * SQUARE} 0V${end}`);
    const edge = size < 13 ? 2 : 3;
    const stars = size < 9 ? [] : [edge, size - 1 - edge, ...(size % 2 ? [(size - 1) / 2] : [])];
    const point = (letter, x, y) => {
      const side = { X: "black", O: "white" }[letter];
      const owner = { x: "black", o: "white" }[letter];
      const isStar = stars.includes(x) && stars.includes(y) && (size > 13 || x === y || x + y === size - 1);
      const drawn = [
        isStar && svg("circle", { r: 4, fill: "#3b2a12" }),
        side && svg("circle", { class: `stone ${side}`, r: SQUARE * 0.47 }, svg("title", {}, `${side} stone`)),
        owner && svg("rect", { class: `territory ${owner}`, x: -7, y: -7, width: 14, height: 14 }),
        isChanged(x, y) && svg("circle", { class: side ? "placed" : "taken", r: SQUARE / 4, "data-latest": true }),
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

  function connectFour(rows, { isChanged, marks }) {
    const hole = (letter, x, y) => {
      const side = { x: "Red", o: "Yellow" }[letter];
      // The colours differ by a ring too.
      return at(
        x * SQUARE, y * SQUARE,
        svg("circle", { class: side ? `disc ${side.toLowerCase()}` : "hole", r: 18, fill: PAINTS[side] ?? "var(--paper)" }, side && svg("title", {}, `${side.toLowerCase()} disc`)),
        side === "Red" && svg("circle", { r: 12, fill: "none", stroke: "#0005", "stroke-width": 2 }),
        isChanged(x, y) && svg("circle", { class: "dropped", r: 20, "data-latest": true }),
      );
    };
    const corner = -SQUARE / 2;
    const line = marks.length > 0 && `M${marks.map((place) => place.map((it) => it * SQUARE)).join("L")}`;
    return [
      svg("rect", { x: corner, y: corner, width: rows[0].length * SQUARE, height: rows.length * SQUARE, rx: 8, fill: "#2456b3" }),
      eachPlace(rows, hole),
      line && svg("path", { class: "winning", d: line }, svg("title", {}, "the winning line")),
    ];
  }

  /** `isTurned` puts the far side at the bottom. */
  function draw({ board, rows: upright, marks = [] }, before, isTurned) {
    const [columns, margin] = [upright[0].length, 16 + upright.length];
    const source = (x, y) => (isTurned ? [columns - 1 - x, upright.length - 1 - y] : [x, y]);
    // Territory is no stone, so that counting it changes nothing.
    const pieceOn = (rows, [x, y]) => (board === "go" ? rows[y]?.[x]?.replace(/[xo]/, ".") : rows[y]?.[x]);
    const isChanged = (x, y) => Boolean(before?.rows) && pieceOn(before.rows, source(x, y)) !== pieceOn(upright, source(x, y));
    const isMarked = (x, y) => marks.some((it) => String(it) === String(source(x, y)));
    const rows = isTurned ? upright.map((row) => [...row].reverse().join("")).reverse() : upright;
    const letters = board === "go" ? "ABCDEFGHJKLMNOPQRSTUVWXYZ" : "abcdefghijklmnopqrstuvwxyz";
    const hasRanks = board !== "connect-four";
    const [left, bottom] = [-SQUARE / 2 - margin * hasRanks, (rows.length - 0.5) * SQUARE];
    const name = (text, x, y) => label(text, margin * 0.7, { x, y, fill: "var(--quiet)" });
    const viewBox = [left, -SQUARE / 2, columns * SQUARE + margin * hasRanks, rows.length * SQUARE + margin];
    return svg(
      "svg",
      { class: `board ${board}`, viewBox: viewBox.join(" ") },
      { chess, go, "connect-four": connectFour }[board](rows, { isChanged, isMarked, marks }),
      times(columns, (x) => name(letters[source(x, 0)[0]] ?? x + 1, x * SQUARE, bottom + margin / 2)),
      hasRanks && times(rows.length, (y) => name(rows.length - source(0, y)[1], left + margin / 2, y * SQUARE)),
    );
  }

  const style = `
    .light { fill: #eedfc0; }
    .dark { fill: #b08a62; }
    .light.changed { fill: #f3e57d; }
    .dark.changed { fill: #cdb448; }
    .piece, .stone { stroke: #17130e; stroke-width: 1.4; stroke-linejoin: round; stroke-linecap: round; }
    .white { fill: #fffdf6; }
    .black { fill: #2e2a26; }
    .placed { fill: none; stroke: #e0492f; stroke-width: 4; }
    .taken { fill: none; stroke: #3b2a12; stroke-width: 2; stroke-dasharray: 4 4; }
    .check { fill: #e0492f; opacity: 0.8; }
    .territory { stroke: #17130e; stroke-width: 0.8; }
    .dropped { fill: none; stroke: #fff; stroke-width: 3; }
    .winning { fill: none; stroke: #17130e; stroke-width: 7; stroke-linecap: round; }`;

  return { draw, style };
})();
