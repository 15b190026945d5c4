"""Whether `contest similar` puts two copies first among sixty bots, and how long it takes.

python benchmarks/similar.py [FIELDS [ENTRANTS]]

Each field is drawn from a seed. Its bots score the moves of Tiger & Dragon by some of 16
features, and break ties by the first move, the last, or dice. A dozen are honest variations on one
strategy: its weights, each changed by up to a half and a quarter of them left out, and two ideas
of the author's own. One of the dozen is copied with its variables renamed. Another, which has
dice, is ported to JavaScript. Two entries are unchanged kits, and the rest have their own weights.
"""

import json
import random
import re
import shutil
import sys
import time
from pathlib import Path

from rig import ROOT, TDARENA, output, workplace
from tabulate import tabulate

KITS = ROOT / "bots" / "kits"
#: Each is valid in both languages.
FEATURES = {
    "pass": 'verb == "pass"',
    "wild": "wild",
    "long attack": '(verb == "attack") * held',
    "long burial": '(verb == "bury") * held',
    "long defence": '(verb == "defend") * held',
    "high attack": '(verb == "attack") * number / 4',
    "high burial": '(verb == "bury") * number / 4',
    "safe attack": '(verb == "attack") * (held + seen - number) / 2',
    "late wild": "wild * (size < 5)",
    "wild against a short hand": "wild * (shortest < 4)",
    "early pass": '(verb == "pass") * (size > 9)',
    "odd attack": '(verb == "attack") * (number % 2)',
    "lone attack": '(verb == "attack") * (held == 1)',
    "pair burial": '(verb == "bury") * (held == 2)',
    "seen burial": '(verb == "bury") * seen / 2',
    "save an eight": "(number == 8) * (size < 7)",
}
STRATEGY = {"pass": -9, "wild": -4, "long attack": 2, "long burial": -2, "safe attack": 1.5}
FAMILY = 12

PYTHON = """\
    hand, size, shortest = view["hand"], len(view["hand"]), min(view["hand_sizes"])
    played = [tile for row in view["face_up"] for tile in row]

    def worth(move):
        verb, _, tile = move.partition(" ")
        wild, number = tile in ("dragon", "tiger"), int(tile) if tile.isdigit() else 0
        held, seen = hand.count(tile), played.count(tile)
        return {score}

    best = max(map(worth, legal))
    moves = [move for move in legal if worth(move) == best]
    return {choice}
"""
JAVASCRIPT = """\
  const hand = view.hand, size = hand.length, played = view.face_up.flat();
  const shortest = Math.min(...view.hand_sizes);
  const worth = (move) => {{
    const [verb, tile = ""] = move.split(" ");
    const wild = tile == "dragon" || tile == "tiger", number = Number(tile) || 0;
    const [held, seen] = [hand, played].map((tiles) => tiles.filter((it) => it == tile).length);
    return {score};
  }};
  const best = Math.max(...legal.map(worth));
  const moves = legal.filter((move) => worth(move) == best);
"""
TIES = ("rng.choice(moves)", "moves[0]", "moves[-1]")


def score(weights: dict[str, float]) -> str:
    return " + ".join(f"{weight:.1f} * ({FEATURES[name]})" for name, weight in weights.items())


def variation(rng: random.Random) -> dict[str, float]:
    kept = [name for name in STRATEGY if name == "pass" or rng.random() > 1 / 4]
    weights = {name: STRATEGY[name] * rng.uniform(0.5, 1.5) for name in kept}
    ideas = rng.sample(sorted(FEATURES.keys() - STRATEGY), 2)
    return weights | {name: rng.uniform(-3, 3) for name in ideas}


def hand_in(name: str, kit: str, old: str = "", new: str = "") -> Path:
    main = next(Path(shutil.copytree(KITS / kit, f"entries/{name}")).glob("bot.[pj]*"))
    main.write_text(re.sub(old, lambda _: new, main.read_text(), count=1))
    return main


def in_python(name: str, weights: dict[str, float], tie: str) -> Path:
    body = PYTHON.format(score=score(weights), choice=tie)
    return hand_in(name, "python", r"    moves = .*\n    return .*\n", body)


def write_field(seed: int, entrants: int) -> None:
    rng = random.Random(seed)
    family = [variation(rng) for _ in range(FAMILY)]
    for number, weights in enumerate(family):
        main = in_python(f"honest-{number}", weights, rng.choice(TIES) if number != 1 else TIES[0])
        if number == 0:
            renamed = re.sub(r"\b(worth|held|seen|best|moves|played)\b", r"my_\1", main.read_text())
            hand_in("renamed", "python").write_text(renamed)
    port = JAVASCRIPT.format(score=score(family[1]))
    hand_in("ported", "javascript", r"  const moves = .*\n", port)
    hand_in("kit-a", "python")
    hand_in("kit-b", "javascript")
    for number in range(entrants - FAMILY - 4):
        names = rng.sample(sorted(FEATURES.keys() - {"pass"}), rng.randint(4, 8))
        weights = {"pass": rng.uniform(-9, 0)} | {name: rng.uniform(-4, 4) for name in names}
        in_python(f"other-{number}", weights, rng.choice(TIES))


def measure(seed: int, entrants: int) -> list[object]:
    write_field(seed, entrants)
    contest = f'game = "tiger-dragon"\nsubmissions = "entries"\nseed = {seed}\ndeals = 1\n'
    Path("cup.toml").write_text(f'{contest}tables = {entrants}\nisolation = "sandbox-reuse"\n')
    output(TDARENA, "run", "cup.toml")
    began = time.perf_counter()
    found = output(TDARENA, "contest", "similar", "results/cup", "--format", "json", "--top", 9999)
    took, pairs = time.perf_counter() - began, json.loads(found)["pairs"]
    copies = [("honest-0", "renamed"), ("honest-1", "ported")]
    ranks = {(pair["a"], pair["b"]): rank for rank, pair in enumerate(pairs, 1)}
    honest = next(pair for pair in pairs if (pair["a"], pair["b"]) not in copies)
    shown = [f"{ranks[it]} ({pairs[ranks[it] - 1]['agreement']:.2f})" for it in copies]
    return [seed, *shown, f"{honest['agreement']:.2f}", json.loads(found)["usual"], f"{took:.0f}"]


def main(fields: int = 5, entrants: int = 60) -> None:
    rows = []
    for seed in range(1, fields + 1):
        with workplace():
            rows.append(measure(seed, entrants))
    headers = "Field", "Rank of renamed", "Rank of ported", "Next pair", "Usual pair", "Seconds"
    print(tabulate(rows, headers, "github", disable_numparse=True))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
