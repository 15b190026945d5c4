// Pig, as a referee: roll a die as often as you dare. A 1 loses the turn's points, and holding
// banks them. Play it with "referee:node pig.js".

const { createHash } = require("node:crypto");
const { createInterface } = require("node:readline");

const FACTS = {
  name: "pig",
  summary: "Roll as often as you dare; a 1 loses the turn's points.",
  players: [2, 3, 4],
  rules: { target: 30 },
  has_chance: true,
};

let match;

function start({ players, rules, seed }) {
  const zeros = () => Array(players).fill(0);
  match = { target: rules.target, seed, scores: zeros(), rolls: zeros(), atStake: 0, mover: 0 };
  return position([]);
}

// A die for each seat, so that one bot's choices never change another's luck. It is hashed, so
// that no bot can work out the next roll from the earlier ones.
function roll(seat) {
  const key = `${match.seed}/${seat}/${match.rolls[seat]++}`;
  return 1 + (createHash("sha256").update(key).digest().readUIntBE(0, 6) % 6);
}

function play({ moves: [{ seat, move }] }) {
  const events = [];
  if (move === "hold") {
    match.scores[seat] += match.atStake;
  } else {
    const pips = roll(seat);
    events.push({ to: null, event: { type: "roll", seat, pips } });
    if (pips > 1) {
      match.atStake += pips;
      return position(events);
    }
  }
  match.atStake = 0;
  match.mover = (seat + 1) % match.scores.length;
  return position(events);
}

function position(events) {
  const { scores, atStake, mover, target } = match;
  const view = { scores, at_stake: atStake };
  const legal = atStake ? ["roll", "hold"] : ["roll"];
  return {
    turns: Math.max(...scores) >= target ? [] : [{ seat: mover, view, legal }],
    places: scores.map((own) => 1 + scores.filter((other) => other > own).length),
    scores,
    events,
    text: `Scores: ${scores.join(", ")}. At stake: ${atStake}.`,
  };
}

const handlers = { hello: () => FACTS, start, play };

createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  console.log(JSON.stringify({ id: message.id, ...handlers[message.type](message) }));
});
