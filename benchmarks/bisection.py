"""How often `bisect` names the right commit, in simulated histories of 32 commits.

python benchmarks/bisection.py [HISTORIES [place|score]]
"""

import sys
from collections import Counter
from pathlib import Path
from statistics import mean

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.formats.histories import search
from tests.formats.stakes import RareLosses, Steady

HISTORIES = int(sys.argv[1]) if sys.argv[1:] else 200
BY_PLACE = [
    ("One loss of 30", [30], {}, HISTORIES),
    ("No loss", [], {}, HISTORIES),
    ("One of 30, at four seats", [30], {"seats": 4}, HISTORIES // 4),
    ("One of 100", [100], {}, HISTORIES // 4),
    ("One of 100, against a rival", [100], {"rivals": [0]}, HISTORIES // 4),
    ("Two of 30", [30, 30], {}, HISTORIES // 4),
    ("Eight of 10", [10] * 8, {}, HISTORIES // 4),
]
BY_SCORE = [
    (f"{title}, {name}", losses, {"stakes": stakes, **table}, HISTORIES // 8)
    for name, stakes in (("steady", Steady()), ("in rare large losses", RareLosses()))
    for title, losses, table in (
        ("One of 50", [50], {}),
        ("One of 100, against a rival", [100], {"rivals": [0]}),
        ("No loss", [], {}),
    )
]
CASES = {"place": BY_PLACE, "score": BY_SCORE}[sys.argv[2]] if sys.argv[2:] else BY_PLACE + BY_SCORE

for title, losses, table, count in CASES:
    found = [search(losses, seed, **table) for seed in range(count)]
    answers = Counter(it.answer for it in found)
    claims = [it.chance for it in found if it.answer in ("right", "wrong")]
    print(
        f"{title}, {count} histories: {dict(answers)}; "
        f"mean chance claimed {mean(claims or [0]):.1%}; {mean(it.deals for it in found):,.0f} "
        f"deals and {mean(it.builds for it in found):.1f} builds on average",
        flush=True,
    )
