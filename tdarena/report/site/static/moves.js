// A frame's moves, faults and events in words.
"use strict";

tdarena.words = (() => {
  const { html, badge } = tdarena;

  function duration(us) {
    return us >= 1e6 ? `${(us / 1e6).toFixed(1)} s` : `${(us / 1e3).toFixed(us < 9995 ? 2 : 0)} ms`;
  }

  function moveLine({ number, seat, move, source, us, note }) {
    return html(
      "div",
      { class: "move", "data-seat": seat },
      html("span", { class: "count" }, number),
      badge(seat),
      html("span", { class: "made" }, move),
      html("span", { class: "how" }, typeof us === "number" ? duration(us) : source),
      note && html("q", {}, note),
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

  /** For the list. `names` are who then played the seats, and `bots` who began in them. */
  const inFull = ({ faults, moves, news }, names, bots) => [
    faults.map((it) => faultLine(it, bots)),
    moves.map(moveLine),
    news.map((it) => newsLine(it, names)),
  ];

  /** For the few lines under the board. */
  const inShort = ({ faults, moves, news }, names, bots) => [
    faults.map((it) => faultLine({ ...it, hint: null }, bots)),
    moves.map(({ seat, move, note }) =>
      html(
        "span",
        { class: "played" },
        badge(seat), " ", html("bdi", {}, names[seat]), ": ", html("strong", {}, move),
        note && [" ", html("q", {}, note)],
      ),
    ),
    news.map((it) => newsLine(it, names)),
  ];

  return { inFull, inShort };
})();
