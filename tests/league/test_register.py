from tdarena.contest.register import Register


def statuses(register):
    return {entry.name: entry.status for entry in register.entries()}


def hand_in(register, entrant, *contents):
    for content in contents:
        register.accept(register.version(entrant, content, {}))


def test_past_the_limit_the_oldest_retired_versions_leave_the_fit():
    register = Register([], shows_all=False, most_rated=3)
    hand_in(register, "bob", "x")
    hand_in(register, "ada", "a", "b", "c")
    assert statuses(register) == {
        "bob.1": "playing",
        "ada.1": "withdrawn",
        "ada.2": "retired",
        "ada.3": "playing",
    }


def test_a_broken_version_keeps_its_number_but_is_listed_only_while_it_is_the_last():
    register = Register([], shows_all=True, most_rated=9)
    hand_in(register, "ada", "a")
    register.reject(register.version("ada", "b", {}), "it crashed.")
    assert statuses(register) == {"ada.1": "playing", "ada.2": "unplayable"}
    register = Register(register.entries(), shows_all=True, most_rated=9)
    hand_in(register, "ada", "c")
    assert statuses(register) == {"ada.1": "playing", "ada.2": "withdrawn", "ada.3": "playing"}


def test_what_could_not_be_read_leaves_no_trace_once_it_is_mended():
    register = Register([], shows_all=False, most_rated=9)
    register.reject_unread("ada", "it is no archive.")
    hand_in(register, "ada", "a")
    assert statuses(register) == {"ada.1": "playing"}
