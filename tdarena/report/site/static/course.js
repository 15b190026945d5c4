// The course of a match: graphs of the scores and of the bots' evaluations, with the costly moves.
"use strict";

tdarena.drawCourse = (() => {
  const { html, svg, badge, colour, words } = tdarena;
  // Lines differ by more than their colour.
  const DASHES = [null, "7 3", "2 3", "9 3 2 3", "4 4"];
  // Two bots whose largest evaluations are further apart than this are taken to use other units.
  const MOST_RATIO = 20;

  const largest = (values) => values.reduce((most, value) => Math.max(most, value), -Infinity);

  /** A line has its seat, its points as [frame, height from 0 to 1], and its value at a frame. */
  function scoreChart(frames) {
    const known = frames.map((it) => it.scores);
    const hasChanged = (scores) => String(scores) !== String(known[0]);
    // Many games have no score but who won.
    if (known.includes(null) || !known.slice(0, -1).some(hasChanged)) return null;
    const all = known.flat();
    const [low, high] = [-largest([0, ...all.map((it) => -it)]), largest([0, ...all])];
    const height = (score) => (score - low) / (high - low);
    const lines = known[0].map((_, seat) => ({
      seat,
      // A score holds until the move that changes it.
      points: known.flatMap((scores, index) => {
        const was = known[index - 1]?.[seat] ?? scores[seat];
        const isEnd = index === 0 || index === known.length - 1;
        return isEnd || was !== scores[seat] ? [[index, height(was)], [index, height(scores[seat])]] : [];
      }),
      valueAt: (index) => words.figure(known[index][seat]),
    }));
    return { kind: "scores", title: "Scores", lines, zero: height(0) };
  }

  function evaluationChart(frames, match) {
    const given = match.names.map(() => []);
    frames.forEach(({ moves }, index) => {
      for (const it of moves) if (typeof it.eval === "number") given[it.seat].push([index, it.eval]);
    });
    if (!given.some((own) => own.length)) return null;
    const sizes = given.map((own) => largest([0, ...own.map(([, it]) => (words.isMate(it) ? 0 : Math.abs(it)))]));
    // Of two players, both are shown for the one who is named first, so lines that agree coincide.
    const upper = given.length !== 2 ? null : given.every((own) => own.length) ? match.firstSeat : given.findIndex((own) => own.length);
    const lines = given.map((own, seat) => {
      const size = (sizes[seat] * MOST_RATIO < largest(sizes) ? sizes[seat] : largest(sizes)) || 1;
      const sign = upper === null || seat === upper ? 1 : -1;
      // By the square root, or a won ending would flatten all that led to it.
      const height = (it) => 0.5 + 0.5 * sign * Math.sign(it) * Math.sqrt(Math.min(1, Math.abs(it) / size));
      const valueAt = (index) => {
        const last = own.findLast(([at]) => at <= index);
        return last ? words.evaluation(sign * last[1] || 0) : "–";
      };
      return { seat, points: own.map(([index, it]) => [index, height(it)]), valueAt };
    });
    const title = upper === null ? "Each bot's evaluation" : `Evaluations, for ${match.sides[upper] ?? match.names[upper]}`;
    const drawn = lines.filter((it) => it.points.length);
    return { kind: "evaluations", title, lines: drawn, zero: 0.5 };
  }

  const stroke = (seat, attributes) =>
    svg("path", { stroke: colour(seat), "stroke-dasharray": DASHES[seat % DASHES.length], ...attributes });

  function plot({ lines, zero }, last) {
    const y = (height) => (96 - 92 * height).toFixed(1);
    const path = (points) => `M${points.map(([index, height]) => `${index} ${y(height)}`).join("L")}h0.001`;
    return svg(
      "svg",
      { viewBox: `0 0 ${last} 100`, preserveAspectRatio: "none", "aria-hidden": true },
      svg("path", { class: "zero", d: `M0 ${y(zero)}H${last}` }),
      lines.map(({ seat, points }) => stroke(seat, { class: "line", "data-seat": seat, d: path(points) })),
    );
  }

  function along(element, index, last) {
    element.style.setProperty("--along", index / last);
    return element;
  }

  function costlyMarks(frames, match, last) {
    return frames.flatMap(({ moves }, index) =>
      moves.filter((it) => it.costly).map(({ number, label, seat, move, costly }) => {
        const title = `${label} ${match.names[seat]}: ${move}. ${words.cost(costly)}`;
        const link = html("a", { class: "costly-mark", href: `#move=${number}`, title, "aria-label": title }, "?");
        return along(link, index, last);
      }),
    );
  }

  function drawChart(chart, last, goTo) {
    const values = chart.lines.map(() => html("strong"));
    const key = chart.lines.map(({ seat }, at) =>
      html("span", {}, svg("svg", { class: "sample", viewBox: "0 -3 16 6" }, stroke(seat, { class: "line", d: "M0 0h16" })), badge(seat), values[at]),
    );
    const area = html(
      "div",
      { class: "area", tabindex: 0, role: "slider", "aria-label": `${chart.title} by move`, "aria-valuemin": 0, "aria-valuemax": last },
      plot(chart, last),
    );
    const follow = ({ clientX }) => {
      const { left, width } = area.getBoundingClientRect();
      goTo(Math.round(((clientX - left) / width) * last));
    };
    area.addEventListener("click", follow);
    area.addEventListener("pointermove", (event) => event.pointerType === "mouse" && event.buttons === 1 && follow(event));
    const element = html("div", { class: `chart ${chart.kind}` }, html("div", { class: "legend" }, html("b", {}, chart.title), key), area);
    function show(index, where) {
      chart.lines.forEach((line, at) => (values[at].textContent = line.valueAt(index)));
      along(area, index, last);
      area.setAttribute("aria-valuenow", index);
      area.setAttribute("aria-valuetext", `${where}: ${values.map((it) => it.textContent).join(", ")}`);
    }
    return { element, show };
  }

  /** Fills `box`, and returns a function that moves its cursor. `frames` are as one viewer sees them. */
  return (box, frames, match, goTo) => {
    const last = frames.length - 1;
    const charts = last ? [scoreChart(frames), evaluationChart(frames, match)].filter(Boolean) : [];
    const drawn = charts.map((it) => drawChart(it, last, goTo));
    const marks = costlyMarks(frames, match, last);
    box.replaceChildren(...drawn.map((it) => it.element));
    if (marks.length) {
      box.append(html("div", { class: "legend" }, html("b", {}, "Costly moves")), html("div", { class: "marks" }, marks));
    }
    box.hidden = !box.firstChild;
    return (index, where) => drawn.forEach((it) => it.show(index, where));
  };
})();
