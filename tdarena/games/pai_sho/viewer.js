// Draws the scene of drawing.py: the board, its tiles and their harmonies, and each reserve.
"use strict";

tdarena.viewer = (() => {
  const { html, svg, at, label, colour, shape, panel } = tdarena;
  const STEP = 30;
  const [INK, IVORY] = ["#2a2118", "#fffaf0"];
  /** For each group of tiles: its face, its letters, and the points and the waist of its outline. */
  const FACES = {
    white: [IVORY, INK, 6, null],
    red: ["#a3161f", IVORY, 5, null],
    special: ["#f4c542", INK, 8, 0.76],
    "non-flower": ["#33363d", IVORY, 4, 1],
  };

  const figure = (number) => String(number).replace("-", "−");
  const place = (x, y) => [x * STEP, -y * STEP];
  const around = (count, index, radius) => {
    const angle = (2 * Math.PI * index) / count;
    return [radius * Math.sin(angle), -radius * Math.cos(angle)].map((it) => it.toFixed(2));
  };

  /** Petals for a flower, a star for a special tile, and an octagon for the others. */
  function outline(points, waist) {
    const each = (draw) => Array.from({ length: points }, (_, index) => draw(index)).join("");
    if (!waist) {
      const petal = (index) => `A5.6 5.6 0 0 1 ${around(points, index + 1.5, 8.6)}`;
      return `M${around(points, 0.5, 8.6)}${each(petal)}z`;
    }
    const corner = (index) => `L${around(points, index, 11)}L${around(points, index + 0.5, 11 * waist)}`;
    return `M0-11${each(corner)}z`;
  }

  function face([, code, group]) {
    const [fill, letters, points, waist] = FACES[group];
    const edge = group === "white" ? "#0006" : IVORY;
    return [
      svg("path", { d: outline(points, waist), fill, stroke: edge, "stroke-width": 0.8 }),
      label(code, 10, { fill: letters }),
    ];
  }

  function ground(rows) {
    const radius = (rows.length - 1) / 2;
    const mark = (x, y) => rows[radius - y]?.[radius + x] ?? " ";
    const drawn = { r: "", w: "", lines: "", "+": "" };
    for (let y = -radius; y <= radius; y++) {
      for (let x = -radius; x <= radius; x++) {
        if (mark(x, y) === " ") continue;
        if (mark(x + 1, y) !== " ") drawn.lines += `M${place(x, y)}h${STEP}`;
        if (mark(x, y + 1) !== " ") drawn.lines += `M${place(x, y)}v${-STEP}`;
        if (mark(x, y) === "+") drawn["+"] += `M${place(x, y)}m0-14l14 14-14 14-14-14z`;
      }
    }
    // Each quarter's coloured points make a triangle, which ends halfway to the next points.
    for (const [east, north] of [[1, 1], [1, -1], [-1, 1], [-1, -1]]) {
      const paint = mark(east, north);
      let length = 1;
      while (mark(east * (length + 1), north) === paint) length++;
      const corners = [[0.5, 0.5], [length + 1, 0.5], [0.5, length + 1]];
      drawn[paint] += `M${corners.map(([x, y]) => place(x * east, y * north)).join("L")}z`;
    }
    const numbers = [-6, -4, -2, 2, 4, 6].flatMap((n) => {
      const rim = Math.sqrt((radius + 1.62) ** 2 - n ** 2);
      return [[n, -rim], [-rim, n]].map((it) => at(...place(...it), label(n, 12, { fill: "#f1dfb8" })));
    });
    return [
      svg("circle", { r: (radius + 2) * STEP, fill: "#5b3a20" }),
      svg("circle", { r: (radius + 1.25) * STEP, fill: "#dfc08a" }),
      svg("path", { d: drawn.r, fill: "#cf6a58" }),
      svg("path", { d: drawn.w, fill: "#fbf5e6" }),
      svg("path", { d: drawn["+"], fill: "#b08d52" }),
      svg("path", { d: drawn.lines, stroke: "#5b3a2066", fill: "none" }),
      numbers,
    ];
  }

  /** A harmony or a disharmony. One that counts twice has a thicker line. */
  function pair([x1, y1, x2, y2, seat, points]) {
    const d = `M${place(x1, y1)}L${place(x2, y2)}`;
    const width = 1 + 2.5 * Math.abs(points);
    return svg(
      "g",
      { class: "pair" },
      svg("title", {}, `${points > 0 ? "harmony" : "disharmony"}: ${points} for seat ${seat}`),
      // The band joins neighbours too, whose tiles hide all of the line.
      points > 0 && svg("path", { d, stroke: colour(seat), class: "band" }),
      svg("path", { d, stroke: IVORY, "stroke-width": width + 3 }),
      svg("path", { d, stroke: colour(seat), "stroke-width": width, "stroke-dasharray": points < 0 && "4 4" }),
    );
  }

  /** Rings where the last move put a tile, and where it took one away. */
  function changes(scene, before) {
    const absent = (tiles, from) => {
      const kept = new Set(from.map(String));
      return tiles.filter((tile) => !kept.has(String(tile)));
    };
    const ring = (attributes) => ([x, y]) =>
      at(...place(x, y), svg("circle", { fill: "none", stroke: INK, "stroke-width": 2, ...attributes }));
    return [
      absent(before.tiles, scene.tiles).map(ring({ r: 11, "stroke-dasharray": "3 3" })),
      absent(scene.tiles, before.tiles).map(ring({ r: 19, fill: "#fff27a", "data-latest": true })),
    ];
  }

  function board(scene, before) {
    const reach = ((scene.ground.length - 1) / 2 + 2) * STEP;
    const home = ([x, y], seat) =>
      at(...place(x * 1.2, y * 1.2), shape(seat, 10, { stroke: IVORY }), label(seat, 13, { fill: "#fff" }));
    const tile = ([x, y, seat, kind]) =>
      svg(
        "g",
        { class: "tile", transform: `translate(${place(x, y)})` },
        svg("title", {}, `${scene.kinds[kind][0]} of seat ${seat} on ${x},${y}`),
        shape(seat, 14.5, { stroke: "#0007", "stroke-width": 0.5 }),
        face(scene.kinds[kind]),
      );
    return svg(
      "svg",
      { class: "board", viewBox: `${-reach} ${-reach} ${2 * reach} ${2 * reach}` },
      ground(scene.ground),
      scene.ports.map(home),
      before && changes(scene, before),
      scene.pairs.map(pair),
      scene.tiles.map(tile),
    );
  }

  function player(scene, seat, name, isOver) {
    const isActive = !isOver && scene.mover === seat;
    const status = scene.out.includes(seat) ? "out" : isActive && "to move";
    const facts = [
      `Harmonies ${figure(scene.scores[seat])} of ${scene.target}`,
      `Pot ${scene.pot[seat]}`,
    ];
    const reserve = scene.reserve[seat].map((left, kind) =>
      svg(
        "g",
        { transform: `translate(${(kind % 6) * 37} ${Math.floor(kind / 6) * 25})`, opacity: left ? 1 : 0.3 },
        svg("title", {}, `${left} ${scene.kinds[kind][0]} in reserve`),
        face(scene.kinds[kind]),
        label(left, 11, { x: 17, fill: "var(--ink)" }),
      ),
    );
    return panel(
      seat, name, { score: figure(scene.final[seat]), status, isActive },
      html("div", { class: "quiet tallies detail" }, facts.join(" · ")),
      svg("svg", { class: "reserve detail", viewBox: "-12 -13 220 51" }, reserve),
    );
  }

  function draw(scene, { names, before, isOver }) {
    const players = names.map((name, seat) => player(scene, seat, name, isOver));
    // Of the move that is shown, and not of the one to come.
    const made = before ? `Turn ${before.turn}` : "The start";
    const status = isOver && scene.mover !== null ? `Stopped in turn ${scene.turn}` : made;
    return html(
      "div",
      {},
      html("div", { class: "caption" }, html("strong", {}, status)),
      html("div", { class: "beside" }, board(scene, before), html("div", { class: "panels" }, players)),
    );
  }

  function legend(scene) {
    const codes = scene.kinds.map(([kind, code]) => `${code}\u00a0${kind}`).join(", ");
    return `The large score is the one that would count if the game ended there. A band joins tiles in harmony, and a broken line those in disharmony. The tiles are ${codes}.`;
  }

  const style = `
    .tallies { margin: 0 0 0.1rem; font-size: 0.78em; line-height: 1.25; }
    .band { stroke-width: 39; stroke-linecap: round; opacity: 0.5; }
    .reserve { display: block; width: 100%; max-width: 15rem; max-height: 9cqh; }
    .panels:not(:has(.panel:nth-child(3))) .reserve { max-height: 14cqh; }`;

  return { draw, legend, style };
})();
