// Draws the scene of display.py: the towers, the tiger's track, and what each player holds.
"use strict";

tdarena.viewer = (() => {
  const { html, svg, at, label, colour, shape, panel } = tdarena;
  // A colour has the shape of the seat that owns it, on treasure, cards and towers alike.
  const SEAT = { red: 0, green: 1, blue: 2 };
  const PHASES = { bid: "the bids", choose: "the cards", give: "a robbery", sneak: "sneaking", bait: "the bait" };
  const REACH = 170;
  const FUR = "#f0952b";
  const DARK = "#2a1a0c";

  const stroke = (d, paint, width, attributes = {}) =>
    svg("path", {
      d, fill: "none", stroke: paint, "stroke-width": width, "stroke-linecap": "round", ...attributes,
    });

  /** The point so far from the centre toward a tower. Red is at the top. */
  function toward(tower, distance) {
    const angle = (SEAT[tower] * 2 * Math.PI) / 3;
    return [distance * Math.sin(angle), -distance * Math.cos(angle)];
  }

  const treasure = (kind, radius) =>
    kind in SEAT
      ? shape(SEAT[kind], radius * 0.94, { stroke: "var(--gold)", "stroke-width": 2 })
      : svg("circle", { r: radius, fill: "var(--gold)", stroke: "#8a6508", "stroke-width": 1.5 });

  /** Each kind of treasure once with its count, in a row that is centred on the origin. */
  function pile(held, radius) {
    const kinds = Object.entries(held);
    if (!kinds.length) return label("empty", radius * 1.27, { class: "label aside" });
    return kinds.map(([kind, count], index) =>
      at(
        (index - (kinds.length - 1) / 2) * radius * 2.3, 0,
        svg("title", {}, `${count} ${kind}`),
        treasure(kind, radius),
        label(count, radius * 1.3, { fill: kind in SEAT ? "#fff" : DARK }),
      ),
    );
  }

  function pawn(seat, isEaten) {
    return [
      svg("path", { d: "M-14 26Q-12 2 0 2T14 26z", fill: colour(seat), class: "pawn" }),
      at(0, -6, shape(seat, 13, { class: "pawn" }), label(seat, 19, { fill: "#fff" })),
      isEaten && stroke("M-16-18 16 26M16-18-16 26", "var(--ink)", 4),
    ];
  }

  function tower({ colour: name, treasure: held }, players) {
    const visitors = players.flatMap((player, seat) => (player.at === name ? [seat] : []));
    // They stand on the side that is away from the track.
    const spot = (index) => (name === "red" ? [80 + 32 * index, 5] : [32 * index - 16 * (visitors.length - 1), -92]);
    const [x, y] = { red: [0, -REACH - 68], green: [REACH + 58, 92], blue: [-REACH - 58, 92] }[name];
    return at(
      x, y,
      svg("path", {
        class: "tower", stroke: colour(SEAT[name]),
        d: "M-52 46V-52h22v13h19v-13h22v13h19v-13h22V46z",
      }),
      svg("rect", { x: -52, y: 20, width: 104, height: 26, fill: colour(SEAT[name]) }),
      at(-36, 33, shape(SEAT[name], 7, { fill: "#fff" })),
      label(name, 20, { x: 10, y: 32, fill: "#fff" }),
      at(0, -9, pile(held, 15)),
      visitors.map((seat, index) => at(...spot(index), pawn(seat, players[seat].eaten))),
    );
  }

  function track(arm) {
    const radius = Math.min(11, (0.35 * REACH) / arm);
    const steps = (name) =>
      Array.from({ length: arm }, (_, index) => {
        const [cx, cy] = toward(name, (REACH * (index + 1)) / arm);
        const fill = index + 1 === arm ? colour(SEAT[name]) : "var(--card)";
        return svg("circle", { cx, cy, r: radius, fill, class: "step" });
      });
    const arms = Object.keys(SEAT);
    return [
      arms.map((name) => stroke(`M0 0L${toward(name, REACH)}`, "var(--rule)", 36)),
      arms.map(steps),
      svg("circle", { r: radius * 1.3, fill: "var(--card)", class: "step" }),
    ];
  }

  /** Each tower robs the next, clockwise. */
  function robberies() {
    const arrow = "M112-125A168 168 0 0 1 160-52M160-52l-11-8M160-52l4-13";
    return [0, 120, 240].map((turn) => {
      const angle = ((turn + 58) * Math.PI) / 180;
      const word = at(138 * Math.sin(angle), -138 * Math.cos(angle), label("robs", 19, { class: "label aside" }));
      return [stroke(arrow, "var(--quiet)", 1.5, { transform: `rotate(${turn})` }), word];
    });
  }

  const spotOf = ({ tiger, arm }) => (tiger.arm ? toward(tiger.arm, (REACH * tiger.steps) / arm) : [0, 0]);

  function tiger() {
    const both = (draw) => [1, -1].map((side) => svg("g", { transform: `scale(${side} 1)` }, draw()));
    return [
      svg("title", {}, "the tiger"),
      both(() => svg("circle", { cx: 19, cy: -20, r: 9, fill: FUR, stroke: DARK, "stroke-width": 2.5 })),
      svg("ellipse", { rx: 29, ry: 26, fill: FUR, stroke: DARK, "stroke-width": 2 }),
      both(() => [
        svg("ellipse", { cx: 7, cy: 13, rx: 10, ry: 9, fill: "#fff6e6" }),
        stroke("M0-20h7M0-14h4M28-4l-8 2M27 5l-7 0M0 10v4q4 5 9 1", DARK, 2.4),
        svg("path", { d: "M6-3 16-8Q15 0 6-3z", fill: DARK, stroke: DARK, "stroke-width": 1.5 }),
      ]),
      stroke("M0-25v14", DARK, 2.4),
      svg("path", { d: "M-5 5H5L0 11z", fill: DARK }),
    ];
  }

  function speed({ speed: now, top_speed: top }) {
    return [
      label("Tiger's speed", 20, { class: "label aside" }),
      label(`${now} of ${top}`, 26, { y: 28, fill: "var(--ink)" }),
      svg("rect", { x: -55, y: 50, width: 110, height: 8, rx: 4, fill: "var(--rule)" }),
      svg("rect", { x: -55, y: 50, width: (110 * now) / top, height: 8, rx: 4, fill: FUR }),
    ];
  }

  function board(scene, before) {
    const [now, was] = [spotOf(scene), spotOf(before ?? scene)];
    const via = before?.tiger.arm === scene.tiger.arm ? "" : "L0 0";
    return svg(
      "svg",
      { class: "board", viewBox: "-290 -300 580 540" },
      track(scene.arm),
      robberies(),
      scene.towers.map((it) => tower(it, scene.players)),
      at(-205, -265, speed(scene)),
      scene.bank && at(0, 202, label("Bank", 20, { x: -92, class: "label aside" }), pile(scene.bank, 16)),
      stroke(`M${was}${via}L${now}`, FUR, 7, { "stroke-dasharray": "0 12" }),
      svg("g", { "data-latest": true }, at(...now, tiger())),
    );
  }

  function cards(hand) {
    const held = Object.entries(hand).flatMap(([card, count]) => Array(count).fill(card));
    return held.map((card, index) =>
      at(
        62 + index * 23, 0,
        svg("title", {}, card),
        svg("rect", { x: -10, y: -14, width: 20, height: 28, rx: 3, class: "card" }),
        card in SEAT ? shape(SEAT[card], 6.5) : label("H", 14, { fill: "var(--ink)" }),
      ),
    );
  }

  function player(it, seat, name) {
    const place = it.at && (it.at === "hide" ? "hiding" : `on ${it.at}`);
    const status = it.eaten ? "eaten" : it.retired ? "retired" : place;
    const row = (title, ...drawn) =>
      svg(
        "svg",
        { class: "holding detail", viewBox: "0 -17 212 34" },
        svg("text", { class: "aside", "font-size": 12, y: 4 }, title),
        drawn,
      );
    const facts = [it.bid && `Bid ${it.bid}`, it.marker && "holds the marker"].filter(Boolean);
    return panel(
      seat, name, { score: it.claimed, status },
      row("Cards", cards(it.cards)),
      it.supply
        ? row("Supply", at(52 + 12.6 * (Object.keys(it.supply).length || 1.5), 0, pile(it.supply, 11)))
        : html("div", { class: "quiet bid detail" }, facts.join(", ") || "No bid yet"),
    );
  }

  function draw(scene, { names, before, isOver }) {
    // Of the move that is shown, and not of the one to come.
    const made = before ? `Turn ${before.turn}: ${PHASES[before.phase]}` : "The start";
    const caption = isOver && !scene.cause ? `Stopped in turn ${scene.turn}` : made;
    const players = scene.players.map((it, seat) => player(it, seat, names[seat]));
    return html(
      "div",
      {},
      html("div", { class: "caption" }, html("strong", {}, caption)),
      html("div", { class: "beside" }, board(scene, before), html("div", { class: "panels" }, players)),
    );
  }

  const legend = () =>
    "Each player has its score in large figures, and the cards that it has left, where H is the one to hide.";

  const style = `
    :root { --seat0: #cc3b30; --seat1: #23854a; --seat2: #2f6fc4; }
    .aside { fill: var(--quiet); font-weight: 400; }
    .tower { fill: var(--card); stroke-width: 4; stroke-linejoin: round; }
    .step { stroke: var(--quiet); }
    .pawn { stroke: var(--paper); stroke-width: 1.2; }
    .card { fill: var(--paper); stroke: var(--quiet); stroke-width: 0.7; }
    .holding { display: block; width: 100%; max-width: 14rem; }
    .bid { font-size: 0.8rem; }`;

  return { draw, legend, style };
})();
