// Draws the scene of picture.py: each player's hand, and their Attack and Defend rows.
"use strict";

tdarena.viewer = (() => {
  const { html, svg, at, label, badge, panel } = tdarena;
  const [WIDTH, HEIGHT, PITCH] = [34, 44, 37];
  const [ODD, EVEN, IVORY] = ["#b5301c", "#1d55a0", "#fffaec"]; // the red dragon, the blue tiger

  const times = (count, draw) => Array.from({ length: count }, (_, index) => draw(index));
  const stroke = (d, colour, width) =>
    svg("path", { d, fill: "none", stroke: colour, "stroke-width": width, "stroke-linecap": "round" });
  const slab = (attributes, grown = 0) =>
    svg("rect", {
      x: -WIDTH / 2 - grown, y: -HEIGHT / 2 - grown,
      width: WIDTH + 2 * grown, height: HEIGHT + 2 * grown, rx: 5 + grown,
      ...attributes,
    });

  const WILDS = {
    dragon: () => [
      slab({ fill: ODD }, -2.5),
      stroke("M1-10C-13-9-11 0 0 1S8 11-3 9Q-7 8-9 5", IVORY, 3.6),
      svg("path", { d: "M-2-13-5-18 1-15 1-19 5-14 12-12 11-10 6-10 10-7 2-6z", fill: IVORY }),
      svg("circle", { cx: 4, cy: -12, r: 0.9, fill: ODD }),
      label("DRAGON", 8, { class: "label fine-print", y: 15.5, fill: IVORY, textLength: 28, lengthAdjust: "spacingAndGlyphs" }),
    ],
    tiger: () => [
      slab({ fill: EVEN }, -2.5),
      [-8, 8].map((cx) => svg("circle", { cx, cy: -12, r: 3.8, fill: IVORY })),
      svg("ellipse", { cy: -2.5, rx: 11.5, ry: 11, fill: IVORY }),
      stroke("M-3-11h6M-2-8h4M0-13v6M-11-2l3 1M-10 2h3M11-2l-3 1M10 2H7", EVEN, 1.3),
      stroke("M-6-5l2.5 1M6-5l-2.5 1M-1 0h2M0 1v2M-3 5l3-2 3 2", "#2a1610", 1.6),
      label("TIGER", 8, { class: "label fine-print", y: 15, fill: IVORY }),
    ],
  };

  /** Odd tiles carry the dragon's waves, and even ones the tiger's stripes. */
  function numeral(face) {
    const colour = face % 2 ? ODD : EVEN;
    const sign = face % 2 ? "M-9 15q2.25-4 4.5 0t4.5 0 4.5 0 4.5 0" : "M-6 17l2-5M-1 17l2-5M4 17l2-5";
    return [label(face, 26, { y: -4, fill: colour }), stroke(sign, colour, 1.6)];
  }

  function back() {
    return svg(
      "g",
      { class: "tile back" },
      slab({ fill: "#2f5d55", stroke: "#1c3a35" }),
      slab({ fill: "none", stroke: "#ffffff38" }, -4),
      stroke("M0-8 6 0 0 8-6 0z", "#ffffff60", 1.2),
    );
  }

  /** A tile that lies face down is shown, to those who know it, small upon its back. */
  function tile(spelled, isDown = false) {
    if (spelled === null) return back();
    const face = spelled.replace("*", "");
    const isRevealed = face !== spelled;
    return svg(
      "g",
      { class: "tile", "data-tile": spelled },
      svg("title", {}, face, isRevealed && ", revealed", isDown && ", face down"),
      isDown && slab({ fill: "#2f5d55", stroke: "#1c3a35" }),
      svg(
        "g",
        { transform: isDown && "scale(0.72)" },
        slab({ fill: IVORY, stroke: "#b3a888" }),
        WILDS[face]?.() ?? numeral(face),
        isRevealed && label("★", 11, { x: 11, y: -16, fill: "#946800" }),
      ),
    );
  }

  /** A picture so many tiles wide and high. */
  const picture = (kind, columns, rows, ...children) =>
    svg(
      "svg",
      { class: kind, viewBox: `${-PITCH / 2} -25 ${columns * PITCH} ${rows * 50}` },
      children,
    );

  function hand(board, size) {
    const tiles = [...board.hand, ...times(board.hidden, () => null)];
    const rack = svg("rect", { class: "rack", x: -20, y: 14, width: (size + 1) * PITCH + 3, height: 12, rx: 3 });
    return picture("hand", size + 1, 1, rack, tiles.map((it, index) => at(index * PITCH, 0, tile(it))));
  }

  /** Each attack stands over the tile that earned it, and the opening attack over none. */
  function rows(board, size, isAttacking, isOut) {
    const slots = (size + 1) / 2;
    const attacks = [board.opening, ...board.attack];
    const cell = (column, row, ...drawn) => at((column + 1.3) * PITCH, row * 50, drawn);
    const name = (text, row) => at(4, row * 50, label(text, 11.5, { class: "label fine-print", fill: "var(--quiet)" }));
    return picture(
      "rows", slots + 2.3, 2,
      name("Attack", 0),
      name("Defend", 1),
      times(slots - 1, (index) => cell(index + 1, 0, slab({ class: "place" }))),
      times(slots, (index) => cell(index + 1, 1, slab({ class: "place" }))),
      attacks.map((it, index) => it && cell(index, 0, tile(it))),
      board.defend.map((it, index) => cell(index + 1, 1, tile(it, board.down.includes(index)))),
      isAttacking && cell(attacks.length - 1, 0, slab({ class: "attacking" }, 2)),
      isOut && cell(board.defend.length, 1, slab({ class: "going-out" }, 2)),
    );
  }

  function banner({ finish, attack }, names) {
    const happened = finish ?? attack;
    return html(
      "div",
      { class: `banner${finish ? " finish" : ""}` },
      happened && [
        badge(happened.seat),
        html("span", {}, html("bdi", {}, names[happened.seat]), finish ? ` goes out for ${finish.points}` : " attacks"),
        picture("lone", 1, 1, tile(happened.tile)),
      ],
    );
  }

  function draw(dealt, { names, before, isOver }) {
    // The move that ends a round is shown on that round's table. The new tiles are the next frame.
    const endsRound = before?.round < dealt.round || !dealt.to_move.length;
    const scene = endsRound ? dealt.last_round : { ...dealt, finish: null };
    const players = scene.seats.map((board, seat) => {
      const isActive = !isOver && scene.to_move.includes(seat);
      const side = scene.partners && `with seat ${(seat + 2) % 4}`;
      const status = isActive ? "to move" : side;
      return panel(
        seat, names[seat], { score: board.score, status, isActive },
        hand(board, scene.hand_size),
        rows(board, scene.hand_size, scene.attack?.seat === seat, scene.finish?.seat === seat),
      );
    });
    const terms = ` ${scene.card} card, first to ${scene.target}`;
    return html(
      "div",
      {},
      html(
        "div",
        { class: "caption" },
        html("div", {}, html("strong", {}, `Round ${scene.round}`), html("span", { class: "quiet terms" }, terms)),
        banner(scene, names),
      ),
      html("div", { class: `panels of${players.length}` }, players),
    );
  }

  const style = `
    .stage .caption { align-items: center; }
    .caption > :first-child { flex: none; }
    .caption strong { margin-right: 0.4rem; }
    .banner { display: flex; gap: 0.3rem; align-items: center; min-width: 0; height: 2.5rem;
      padding: 0 0.5rem; overflow: hidden; border-radius: 0.6rem; line-height: 1.1; overflow-wrap: anywhere; }
    .banner bdi { font-weight: 700; }
    .banner.finish { background: var(--gold); color: #2b2005; }
    .lone { flex: none; height: 2.2rem; margin-left: 0.2rem; }
    .rack { fill: #a9793f; }
    .place { fill: var(--sunk); }
    .attacking, .going-out { fill: none; stroke: var(--gold); stroke-width: 4; }
    .panel { display: grid; grid-template: "player rows" auto "hand rows" 1fr / 56fr 44fr;
      gap: 0 1.2rem; align-items: center; padding-block: 0.25rem; }
    .of2 { --seats: 2; } .of3 { --seats: 3; } .of4 { --seats: 4; } .of5 { --seats: 5; }
    .panels { --room: calc((100cqh - 2.7rem) / var(--seats) - 1.05rem); }
    .player { grid-area: player; }
    .hand { grid-area: hand; width: 100%; max-height: clamp(1.6rem, var(--room) - 1.65rem, 4.2rem); }
    .rows { grid-area: rows; width: 100%; max-height: max(2.9rem, var(--room)); }
    @container stage (max-width: 36rem) {
      .terms { display: block; font-size: 0.72rem; line-height: 1; }
      .panel { column-gap: 0.4rem; }
    }
    /* Where there is the height, two players face each other across their rows. */
    @container stage (min-height: 21rem) and (max-aspect-ratio: 2) {
      .of2 .panel { grid-template: "player" "hand" "rows" / minmax(0, 1fr); row-gap: 0.2rem; }
      .of2 .panel + .panel { grid-template-areas: "rows" "hand" "player"; }
      .of2 .hand { max-height: calc((var(--room) - 2.1rem) * 0.36); }
      .of2 .rows { max-height: min((var(--room) - 2.1rem) * 0.64, 24cqw); }
    }
    @container stage (max-width: 24rem) {
      .banner bdi { display: none; }
    }
    @container stage (max-width: 24rem) or ((max-width: 36rem) and (max-aspect-ratio: 1)) {
      .panels:not(.of2) .panel { grid-template-areas: "player player" "hand rows"; }
      .panels:not(.of2) .rows { max-height: max(2.4rem, var(--room) - 1.1rem); }
    }`;

  return { draw, style };
})();
