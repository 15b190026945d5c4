"""What the tests of a contest's record share."""

from tests.command import script


def faulty_after_its_trial(before=""):
    """A trial is in the first seat, and this bot faults in the second."""
    source = script("(legal[0] if seat == 0 else 'rubbish')", before)
    return source.replace("dice = ", "seat = message['seat']; dice = ")
