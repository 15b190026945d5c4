// A tdarena bot. Edit `choose`; the rest speaks the protocol.
// Standard output is for replies. To debug, use console.error: that goes to the bot's log.
"use strict";

/**
 * Return one of the strings in `legal`.
 *
 * @param view   what you can see; each game's page describes it
 * @param random your dice, like Math.random; use no others, and a match can be played again exactly
 * @param start  the message that began the match, with game, rules, players, your seat and
 *               your params for this match: start.params.risk ?? 0.5
 * @param act    the whole request, with the events since your last move and the ms you may take
 */
function choose(view, legal, random, start, act) {
  const moves = legal.filter((move) => move !== "resign");
  return moves[Math.floor(random() * moves.length)] ?? legal[0];
}

// Math.random takes no seed, so this is a counter put through MurmurHash3's final mix.
function dice(seed) {
  return () => {
    seed = (seed + 0x9e3779b9) | 0;
    let bits = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

async function main() {
  // Unlike require, this works whatever a package.json above the bot says about modules.
  const { createInterface } = await import("node:readline");
  let start = {};
  let random = dice(0);
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    if (!line.trim()) continue;
    const message = JSON.parse(line);
    if (message.type === "start") {
      start = message;
      random = dice(message.seed);
    }
    // The one rule: a message that has an id gets one line back with the same id.
    if (message.id != null) {
      const reply = { id: message.id };
      if (message.type === "hello") {
        // Params then come with each "start", and may differ from match to match.
        reply.live_params = true;
      } else if (message.type === "act") {
        reply.move = choose(message.view, message.legal, random, start, message);
        // To send an evaluation, use the next line with a number of yours: 0 is level.
        // reply.eval = 25;
      }
      process.stdout.write(JSON.stringify(reply) + "\n");
    }
  }
}

main();
