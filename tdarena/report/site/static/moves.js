// A frame's moves, sentences, faults and events in words.
"use strict";

tdarena.words = (() => {
  const { html, badge } = tdarena;
  // As in core/evaluations.py: a chess engine's "mate in N" is this less N.
  const MATE = 100000;

  function duration(us) {
    return us >= 1e6 ? `${(us / 1e6).toFixed(1)} s` : `${(us / 1e3).toFixed(us < 9995 ? 2 : 0)} ms`;
  }

  const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 7 }).replace("-", "−");

  const isMate = (value) => Math.abs(value) <= MATE && Math.abs(value) > MATE - 1000;

  function evaluation(value) {
    if (isMate(value)) return `${value > 0 ? "mate" : "mated"} in ${MATE - Math.abs(value)}`;
    return `${value > 0 ? "+" : ""}${figure(value)}`;
  }

  const cost = ({ better, cost, critic }) =>
    `A costly move: ${critic} prefers ${better}, by ${figure(cost)}.`;

  function moveLine({ label, seat, move, source, us, note, costly }) {
    return html(
      "div",
      { class: "move", "data-seat": seat },
      html("span", { class: "count" }, label),
      badge(seat),
      html("span", { class: "made" }, move),
      html("span", { class: "how" }, typeof us === "number" ? duration(us) : source),
      note && html("q", {}, note),
      costly && html("span", { class: "costly" }, cost(costly)),
    );
  }

  function faultLine({ seat, kind, detail, hint }, bots) {
    return html(
      "div",
      { class: "fault" },
      html("strong", {}, html("bdi", {}, bots[seat]), `: ${kind} fault.`),
      detail && ` It ${detail}.`,
      hint && html("div", { class: "quiet" }, hint),
    );
  }

  function newsLine({ event }, names) {
    const { type, ...fields } = event;
    const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));
    const pairs = Object.entries(fields);
    const isOneText = pairs.length === 1 && typeof pairs[0][1] === "string";
    const facts = pairs.map(([key, value]) => (isOneText ? value : `${key} ${plain(value)}`));
    const told = tdarena.viewer.tell?.(event, names) ?? `${type}: ${facts.join(", ")}`;
    return told && html("div", { class: "news" }, told);
  }

  /** The game's own sentences, in which `{0}` stands for seat 0. */
  function saidLine({ text }, names) {
    const named = (piece) => (piece in names ? html("bdi", {}, names[piece]) : `{${piece}}`);
    const pieces = text.split(/\{(\d{1,4})\}/).map((piece, at) => (at % 2 ? named(piece) : piece));
    return html("div", { class: "said" }, pieces);
  }

  const wordsLine = (said) => said?.words.length > 0 && html("div", { class: "words" }, said.words.join(" "));

  /** For the list. `names` are who then played the seats, and `bots` who began in them. */
  const inFull = ({ faults, moves, news, said }, names, bots) => [
    faults.map((it) => faultLine(it, bots)),
    moves.map(moveLine),
    said && saidLine(said, names),
    wordsLine(said),
    news.map((it) => newsLine(it, names)),
  ];

  const played = ({ seat, move }, names) =>
    html("span", { class: "played" }, badge(seat), " ", html("bdi", {}, names[seat]), ": ", html("strong", {}, move));

  /** For the few lines under the board. */
  const inShort = ({ faults, moves, news, said }, names, bots) => [
    faults.map((it) => faultLine({ ...it, hint: null }, bots)),
    said && saidLine(said, names),
    moves.map((it) => [
      !said && played(it, names),
      it.note && html("q", {}, it.note),
      it.costly && html("span", { class: "costly" }, cost(it.costly)),
    ]),
    news.map((it) => newsLine(it, names)),
    wordsLine(said),
  ];

  function asText({ faults, moves, news, said }, names, bots) {
    const lines = [
      ...faults.map((it) => faultLine({ ...it, hint: null }, bots).textContent),
      ...(said ? [saidLine(said, names).textContent] : moves.map((it) => `${names[it.seat]}: ${it.move}.`)),
      ...news.map((it) => newsLine(it, names)?.textContent),
    ];
    return lines.filter(Boolean).join(" ") || "The start.";
  }

  return { inFull, inShort, asText, figure, evaluation, isMate, cost };
})();
