// One encoded match: its frames as each seat saw them, drawn and told. Any page may hold several.
"use strict";

tdarena.loadMatch = (() => {
  const { html, viewer, words } = tdarena;

  if (viewer.style) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(viewer.style);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  }

  async function unpack(text) {
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Response(stream).json();
  }

  /** A frame less all that `seat` was not told. Nothing is drawn or said but from this. */
  function seenBy(frame, seat, hasOpenScores) {
    const { move, count, part } = frame;
    const heard = ({ number, label, seat, heard }) => ({ number, label, seat, move: heard });
    return {
      move, count, part,
      scene: seat in frame.seen ? frame.seen[seat] : frame.scene,
      said: seat in frame.said_to ? frame.said_to[seat] : frame.said,
      scores: hasOpenScores ? frame.scores : null,
      moves: frame.moves.map((it) => (it.seat === seat ? it : heard(it))),
      // What a fault says can list the moves that were legal, and so give a hand away.
      faults: frame.faults.map((it) => (it.seat === seat ? it : { seat: it.seat, kind: it.kind })),
      news: frame.news.filter((it) => it.to.includes(seat)),
    };
  }

  // For each stage, the least that a scene has had to be scaled by, so that the board keeps still.
  const fits = new WeakMap();

  function fit(stage, match) {
    const [scene, size] = [stage.firstElementChild, `${stage.clientWidth} ${stage.clientHeight}`];
    const last = fits.get(stage);
    const most = last?.size === size && last.match === match ? last.scale : 1;
    const scale = Math.min(most, stage.clientHeight / scene.offsetHeight || 1);
    fits.set(stage, { size, match, scale });
    scene.style.scale = scale;
  }

  return async (text) => {
    const { names, sides, stand_ins: standIns, frames, ...data } = await unpack(text);
    tdarena.nameSides(sides);
    const match = {
      names,
      sides,
      length: frames.length,
      /** The seat that players name first, as White is in chess. */
      firstSeat: data.first_seat,
      /** The one seat whose view the data holds, or null if it holds everything. */
      onlySeat: data.only_seat,

      /** With a `seat` of null, nothing is hidden. */
      frame: (index, seat = null) =>
        seat === null ? frames[index] : seenBy(frames[index], seat, data.has_open_scores),

      /** The first frame in which a move has been made. */
      frameOf(move) {
        const index = frames.findIndex((it) => it.move >= move);
        return index < 0 ? frames.length - 1 : index;
      },

      /** Who then played the seats. */
      namesAt: (index) =>
        names.map((bot, seat) => (standIns[seat] <= frames[index].move ? `Stand-in for ${bot}` : bot)),

      /** `stage` is an element of the class "stage", whose height does not depend on its content. */
      draw(index, stage, { seat = null, isTurned = false } = {}) {
        const { scene, moves, part } = match.frame(index, seat);
        const before = index ? match.frame(index - 1, seat).scene : null;
        const isOver = index === frames.length - 1;
        const context = { names: match.namesAt(index), seat, moves, part, before, isOver, isTurned };
        const result = isOver ? data.scores : null;
        stage.replaceChildren(html("div", {}, viewer.draw(scene, { ...context, result })));
        fit(stage, match);
      },

      sentence: (index) => words.asText(frames[index], match.namesAt(index), names),
      words: (index) => frames[index].said?.words ?? [],
      scores: (index) => frames[index].scores,
    };
    return match;
  };
})();
