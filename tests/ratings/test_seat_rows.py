import csv
import io
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdarena.ratings.imports import ImportedMatch, read_results
from tdarena.support.errors import InputError
from tdarena.support.spreadsheet import spreadsheet_safe

PLAIN = "match,bot,place\n1,Zoë,1\n1,Al B,2\n2,Al B,1\n2,Zoë,1\n"
MATCHES = [
    ImportedMatch(0, ["Zoë", "Al B"], [1, 2], None, [False, False]),
    ImportedMatch(1, ["Al B", "Zoë"], [1, 1], None, [False, False]),
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("csv") / "results.csv"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_results(path))

    return read


SAVED = {
    "plain": PLAIN,
    "no last newline": PLAIN.rstrip(),
    "Excel's UTF-8": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": PLAIN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "a European Excel": PLAIN.replace(",", ";").replace("2\n", "2,0\n").encode("cp1252"),
    "an old Mac": PLAIN.replace("\n", "\r"),
    "a declared separator": "sep=:\n" + PLAIN.replace(",", ":"),
    "titles and empty rows": "Spring cup,,\n\n" + PLAIN.replace("\n2,", "\n,,\n\n2,") + ",,\n",
    "a note": PLAIN + "# checked on Monday, twice\n",
    "other headers": PLAIN.replace("match,bot,place", "Match No., BOT_NAME ,Places"),
    "padding": PLAIN.replace(",", " , "),
    "all in quotes": "".join(f'"{line}"\n' for line in PLAIN.replace(",", '","').splitlines()),
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "numbers as decimals": PLAIN.replace("1,Al B,2", "1.0,Al B,2.00"),
    "numbers as text": PLAIN.replace("1,Al B,2", '\'01,Al B,="2"'),
    "exponents": PLAIN.replace("1,Al B,2", "1E+00,Al B,2.0E+00"),
    "ordinals": PLAIN.replace("1,Zoë,1", "1,Zoë,1st").replace(",2\n", ",2ND\n"),
    "ties marked": PLAIN.replace("2,Al B,1", "2,Al B,T1").replace("2,Zoë,1", "2,Zoë,=1"),
    "one name in two forms": PLAIN.replace("2,Zoë", "2,Zoe\u0308").replace("2,Al B", "2,Al\xa0B"),
    "rows apart": "match,bot,place\nfinal,Zoë,1\nsemi,Al B,1\nFinal,Al B,2\nsemi,Zoë,1\n",
    "joined files": PLAIN.replace("\n2,Al", "\nmatch,bot,place\n2,Al"),
    "other columns": 'Place,notes,Bot,Match\n1,"two\nlines",Zoë,1\n2,,Al B,1\n1,,Al B,2\n1,,Zoë,2',
    "empty columns": PLAIN.replace("place", "place,deal,seat,team,score,fault"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, way):
    assert read(SAVED[way]) == MATCHES


def test_deals_teams_and_faults_are_read(read):
    assert read(
        "match,bot,place,deal,seat,team,score,fault\n"
        "1,A,1,70,0,x,9,\n1,B,3,70,1,y,0,timeout\n1,A,1,70,2,x,9,FALSE\n1,C,3,70,3,y,0,0.0\n"
        "2,A,1,,0,0,1,\n2,B,2,,1,1,0,\n"
        "3,B,1.5,70,0,,1,none\n3,A,1.5,70,1,,1,1\n"
    ) == [
        ImportedMatch(0, list("ABAC"), [1, 3, 1, 3], [0, 1, 0, 1], [False, True, False, False]),
        ImportedMatch(1, list("AB"), [1, 2], None, [False, False]),
        ImportedMatch(0, list("BA"), [1.5, 1.5], None, [False, True]),
    ]


@pytest.mark.parametrize(
    "rows",
    [
        "match,bot,place\n1,A,1\n1,B,2\n1,B,3\n1,B,4\n",
        "match,bot,place,seat\n1,A,1,0\n1,B,2,1\n1,B,2,2\n1,B,2,3\n",
        "match,bot,place,team\n1,A,1,x\n1,B,2,y\n1,A,1,x\n1,B,2,y\n",
        "match,bot,place\n1,A,1\n1,B,2\n1,B,2\n1,B,4\n2,A,1\n2,B,2\n2,B,3\n2,B,4\n",
    ],
)
def test_a_bot_may_hold_several_seats(read, rows):
    assert len(read(rows)[0].bots) == 4


def test_a_header_alone_is_no_results(read):
    assert read("match,bot,place") == []


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "there is no header"),
        ("cup\nmatch,who,place\n", 'line 2: the header has no column "bot"'),
        ("match,bot,place,Place\n", 'line 1: "place" and "Place" could each be the place'),
        (PLAIN + "3,Zoë,1\n", "line 6: this is the only row of its match"),
        (PLAIN + "1,Al B,2\n", "line 6: this repeats line 3"),
        (PLAIN + PLAIN.split("\n", 1)[1], "line 6: a match of this number, .* is on line 2"),
        (PLAIN + "match,bot,place\n1,C,1\n1,D,2\n", "line 8: this match is also on line 2"),
        (PLAIN.replace("2,Zoë", "2,ZOË"), 'line 5: the bot "ZOË" differs from the earlier "Zoë"'),
        (PLAIN.replace("2,Zoë", "2,Zoë\u200b"), "line 5: the bot .* differs"),
        (PLAIN.replace("1,Al B", "1,"), "line 3: the bot is empty"),
        (PLAIN.replace("1,Al B", ",Al B"), "line 3: an empty cell is not a match"),
        (PLAIN.replace("1,Al B", "1.2E+15,Al B"), "line 3: .* a spreadsheet has rounded"),
        (PLAIN.replace("Al B,2", "Al B,1,5"), "line 3: there are 4 cells, and the header has 3"),
        (PLAIN.replace("1,Al B", '1,"Al B'), "line 3: a double quote is not closed"),
        (PLAIN + "The end\n", "line 6: this row has only one cell"),
        *(
            (PLAIN.replace(",2\n", f",{place}\n"), "line 3: .* is not a place")
            for place in ("", "0", "-1", "out", "nan", "inf", "1.234", "2-3", "9" * 5000)
        ),
        ("match,bot,place,seat\n1,A,1,0\n1,B,2,0\n", "line 3: this seat .* already on line 2"),
        ("match,bot,place,deal\n1,A,1,5\n1,B,2,6\n", "line 3: the deal is not the one"),
        ("match,bot,place,deal\n1,A,1,5\n1,B,2,\n", "line 3: the deal is not the one"),
        ("match,bot,place,team\n1,A,1,x\n1,B,2,y\n1,C,3,x\n", "line 4: .* team-mate on line 2"),
        ("match,bot,place,team\n1,A,1,x\n1,B,2,\n", "line 3: the team is empty"),
        ("match,bot,place,team\n1,A,1,x\n1,B,1,x\n", "line 2: every row .* has the same team"),
        ('match,bot,place,notes\n1,A,1,"a\nb\nc"\n\n1,B,x,\n', 'line 6: "x" is not a place'),
    ],
    ids=lambda value: value[-30:],
)
def test_what_is_wrong_or_ambiguous_is_refused_with_its_line(read, rows, message):
    with pytest.raises(InputError, match=f"results.csv.*{message}"):
        read(rows)


def test_a_long_shuffled_file_keeps_its_matches_and_its_line_numbers(read):
    notes = ["", "", "", '"a, b"', '"one\ntwo\n\nthree"', '5" tiles']
    rows = [
        f"{match},{bot}{match},{place},{notes[match % 6]}\n"
        for match in range(300)
        for place, bot in enumerate("AB", 1)
    ]
    random.Random(1).shuffle(rows)
    text = "match,bot,place,notes\n" + "".join(rows)
    assert sorted(sorted(zip(m.bots, m.places, strict=True)) for m in read(text)) == sorted(
        [(f"A{match}", 1), (f"B{match}", 2)] for match in range(300)
    )
    line = text.count("\n") + 1
    with pytest.raises(InputError, match=f"line {line}: this is the only row"):
        read(text + "999,A,1,\n" + "1000,A,1,\n1000,B,2,\n")


@pytest.mark.parametrize("name", ["=x", "+x", "-1", "@a", "\tx", " =x"])
def test_a_name_that_a_spreadsheet_would_run_is_exported_as_text(name):
    assert spreadsheet_safe(name) == "'" + name
    assert spreadsheet_safe("x" + name) == "x" + name


awkward = st.text(st.sampled_from("'\"=+-@ \t\n,;#x1é"), min_size=1, max_size=5).filter(str.strip)


@given(awkward | st.sampled_from(["=x", "'=x", "''=x", "-1", "@a", "'twas", "007", "NA", "bot"]))
def test_every_exported_name_reads_back_unchanged(read, name):
    file = io.StringIO()
    csv.writer(file).writerows(
        [["match", "bot", "place"], [1, spreadsheet_safe(name), 1], [1, "other", 2]]
    )
    assert read(file.getvalue())[0].bots == [name, "other"]
