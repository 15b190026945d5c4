from tdarena.support.errors import InputError
from tdarena.support.problems import Detail, Problem
from tdarena.versions.unplayable import Unplayable


def test_a_detail_is_private_unless_it_has_a_public_form():
    details = Detail("{Ada}.zip"), Detail("Ada.pdf", "….pdf")
    problem = Problem.of("hand-in", "{} holds only {}.", *details, cure="Add a bot.")
    assert problem.published == "… holds only ….pdf. Add a bot."
    assert str(InputError(problem)) == "{Ada}.zip holds only Ada.pdf. Add a bot."


def test_braces_in_a_wording_with_no_details_are_text():
    assert Problem.of("ratings", "{0} and }{ are copies.").published == "{0} and }{ are copies."


def test_nothing_of_a_plain_message_is_published():
    error = Unplayable("Owl", "/home/ada is missing.", log="Traceback")
    assert error.reason == "it cannot be used as it is. Its log says why."
    assert str(error) == "Owl: /home/ada is missing.\nTraceback"
