// What a game's viewer draws with. A string given as a child always becomes text, never markup.
"use strict";

const tdarena = (() => {
  // Each seat has a shape as well as a colour. All fit a circle of about radius 10.
  const SHAPES = [
    "M-10 0a10 10 0 1 0 20 0a10 10 0 1 0-20 0z",
    "M-7-9H7q2 0 2 2V7q0 2-2 2H-7q-2 0-2-2V-7q0-2 2-2z",
    "M0-11 9.5-5.5v11L0 11-9.5 5.5v-11z",
    "M-9.5-9.5h19V3Q9.5 8 0 11.5-9.5 8-9.5 3z",
    "M0-11 11-3 6.8 9.5H-6.8L-11-3z",
  ];

  function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
      if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
    }
    for (const child of children.flat(Infinity)) {
      if (child || child === 0) element.append(child);
    }
    return element;
  }

  const html = (tag, attributes = {}, ...children) =>
    fill(document.createElement(tag), attributes, children);

  const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

  /** A group whose origin is at x, y. */
  const at = (x, y, ...children) => svg("g", { transform: `translate(${x} ${y})` }, children);

  /** Text that is centred on the origin, unless `attributes` move it. */
  const label = (text, size, attributes = {}) =>
    svg("text", { class: "label", "font-size": size, dy: "0.35em", ...attributes }, text);

  const colour = (seat) => `var(--seat${seat % SHAPES.length})`;

  /** A seat's shape in its colour, centred on the origin. */
  const shape = (seat, radius, attributes = {}) =>
    svg("path", {
      d: SHAPES[seat % SHAPES.length],
      transform: `scale(${radius / 10})`,
      fill: colour(seat),
      ...attributes,
    });

  /** The colours of pieces, by the names of the sides that play them. */
  const PAINTS = { White: "#fffdf6", Black: "#2e2a26", Red: "#d8382c", Yellow: "#f5c827" };
  let sides = [];
  const nameSides = (names) => (sides = names);

  /** To stand in a line of text: a seat's shape and number, or its side's colour. */
  const badge = (seat) => (sides[seat] in PAINTS ? sideBadge(sides[seat]) : seatBadge(seat));

  const sideBadge = (side) =>
    svg(
      "svg",
      { class: "badge", viewBox: "-11 -11 22 22", role: "img", "aria-label": side },
      svg("circle", { r: 8.5, fill: PAINTS[side], stroke: "var(--quiet)", "stroke-width": 1.5 }),
    );

  const seatBadge = (seat) =>
    svg(
      "svg",
      { class: "badge", viewBox: "-11 -11 22 22", role: "img", "aria-label": `seat ${seat}` },
      shape(seat, 10),
      label(seat, 13, { fill: "#fff" }),
    );

  /** A name such as `engine:nodes=200` wraps after its signs, and not within its number. */
  const breakable = (name) => name.match(/[^:,=]*[:,=]?/g).map((it) => it && [it, html("wbr")]);

  /** A box for one player, under its name. `status` is a word or two, such as "to move". */
  const panel = (seat, name, { score, status, isActive }, ...children) =>
    html(
      "div",
      { class: `panel${isActive ? " active" : ""}`, "data-seat": seat },
      html(
        "div",
        { class: "player" },
        badge(seat),
        html("bdi", {}, breakable(name)),
        status && html("span", { class: "status" }, status),
        html("strong", {}, score),
      ),
      children,
    );

  return { html, svg, at, label, colour, shape, badge, panel, nameSides, PAINTS };
})();
