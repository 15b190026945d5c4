// Draws the scene of poker_table.py: the board and the pot, and each player's cards and chips.
"use strict";

tdarena.viewer = (() => {
  const { html, svg, at, label, panel } = tdarena;
  const [WIDTH, HEIGHT, PITCH] = [50, 70, 56];
  // Drawn, since some fonts make the suits emoji.
  const SUITS = {
    "♠": ["spades", "#1d1b18", "M0-13C-5-6-13-2-13 4c0 6 8 8 11 3l-2 6h8L2 7c3 5 11 3 11-3C13-2 5-6 0-13z"],
    "♥": ["hearts", "#c22a20", "M0 13C-5 6-13 1-13-5c0-8 11-10 13-2 2-8 13-6 13 2C13 1 5 6 0 13z"],
    "♦": ["diamonds", "#c22a20", "M0-13 10 0 0 13-10 0z"],
    "♣": ["clubs", "#1d1b18", "M-4-2a6 6 0 1 1 8 0 6 6 0 1 1-2.5 7L4 13h-8l2.5-8A6 6 0 1 1-4-2z"],
  };

  const chips = (count) => count.toLocaleString("en", { maximumFractionDigits: 2 }).replace("-", "−");
  const net = (count) => `${count > 0 ? "+" : ""}${chips(count)}`;
  const slab = (attributes, inset = 0) =>
    svg("rect", { x: inset - WIDTH / 2, y: inset - HEIGHT / 2, width: WIDTH - 2 * inset, height: HEIGHT - 2 * inset, rx: 6 - inset / 2, ...attributes });

  function face(card) {
    const suit = SUITS[card.at(-1)];
    const rank = suit ? card.slice(0, -1) : card;
    return svg(
      "g",
      { class: "card", "data-card": card },
      svg("title", {}, rank, suit && ` of ${suit[0]}`),
      slab({ fill: "#fffdf6", stroke: "#8d8673" }),
      label(rank, suit ? 29 : 38, { y: suit ? -16 : 0, fill: suit?.[1] ?? "#1d1b18" }),
      suit && at(0, 16, svg("path", { d: suit[2], fill: suit[1] })),
    );
  }

  const back = () =>
    svg(
      "g",
      { class: "card back" },
      svg("title", {}, "a hidden card"),
      slab({ fill: "#fffdf6", stroke: "#8d8673" }),
      slab({ fill: "#2f5f9e" }, 4),
      svg("path", { d: "M0-16 11 0 0 16-11 0z", fill: "none", stroke: "#ffffff90", "stroke-width": 2 }),
    );

  const gap = () => slab({ fill: "none", stroke: "#ffffff70", "stroke-width": 1.5, "stroke-dasharray": "5 4" });

  const row = (cards, missing, kind) =>
    svg(
      "svg",
      { class: `cards ${kind}`, viewBox: `${-PITCH / 2} -37 ${cards.length * PITCH} 74` },
      cards.map((card, index) => at(index * PITCH, 0, card ? face(card) : missing())),
    );

  function player(it, seat, name, isActive) {
    const status = it.has_folded ? "folded" : isActive ? "to move" : it.won > 0 ? "wins" : it.stack === 0 && it.won === null && "all in";
    const score = it.total ?? it.won;
    const facts = [
      it.stack !== null && html("div", {}, "Stack ", html("b", {}, chips(it.stack))),
      html("div", {}, "Put in ", html("b", {}, chips(it.stake))),
      html("div", { class: "ranking" }, it.hand),
    ];
    const box = panel(
      seat, name, { score: score !== null && net(score), status, isActive },
      html("div", { class: "holding" }, row(it.cards, back, it.has_folded ? "folded" : ""), html("div", {}, facts)),
    );
    box.classList.toggle("winner", it.won > 0);
    return box;
  }

  function draw(scene, { names, isOver }) {
    const players = scene.players.map((it, seat) => player(it, seat, names[seat], !isOver && scene.movers.includes(seat)));
    const half = Math.ceil(players.length / 2);
    const felt = html(
      "div",
      { class: "felt" },
      scene.board.length > 0 && row(scene.board, gap, "common"),
      html("div", { class: "pot" }, "Pot ", html("b", {}, chips(scene.pot))),
    );
    return html(
      "div",
      {},
      html("div", { class: "caption" }, html("strong", {}, scene.number ? `Hand ${scene.number}` : "One hand")),
      // Clockwise round the table.
      html("div", { class: "poker" }, html("div", { class: "seats" }, players.slice(0, half)), felt, html("div", { class: "seats near" }, players.slice(half))),
    );
  }

  const style = `
    .poker { display: grid; gap: 0.4rem; max-width: 150cqh; margin: auto; --card-height: clamp(2.6rem, 18cqh, 7rem); }
    .seats { display: flex; flex-wrap: wrap; gap: 0.4rem; justify-content: center; }
    .seats.near { flex-direction: row-reverse; }
    .seats .panel { flex: 1 1 9rem; min-width: 0; max-width: 20rem; }
    .panel.winner { border-color: var(--gold); box-shadow: 0 0 0 2px var(--gold); }
    .holding { display: flex; gap: 0.6em; align-items: center; line-height: 1.25; }
    .ranking { min-height: 1.25em; font-weight: 700; }
    .cards { flex: none; height: var(--card-height); max-width: 65%; }
    .folded { opacity: 0.35; }
    .felt { display: flex; gap: 1em; justify-content: center; align-items: center; min-height: calc(var(--card-height) + 7cqh);
      border: 0.3rem solid #6b4423; border-radius: 20cqh; background: #1b6140; color: #fff; }
    .pot b { display: block; font-size: 1.5em; line-height: 1.1; }
    .pot { text-align: center; }`;

  return { draw, style };
})();
