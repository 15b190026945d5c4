import tomllib

from tdarena.support.text import printable
from tdarena.support.toml_text import document


def test_a_document_reads_back_as_it_was_given_and_in_the_same_order():
    odd = 'a "b" \\ \n\x1b\x7f\x9b é'
    bots = {"z": {"run": odd, "limits": {"move_ms": 5}}, 'Zoë "B"': "PATH", "a.b": [{"x": 0.5}]}
    text = document({"game": odd, "seed": None}, {"rules": {}, "bots": bots})
    assert tomllib.loads(text) == {"game": odd, "bots": bots}
    assert list(tomllib.loads(text)["bots"]) == list(bots)
    assert printable(text) == text
