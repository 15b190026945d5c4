from itertools import count

import pytest

from tdarena.submissions.listing import Intake
from tdarena.submissions.submission import take_in
from tdarena.versions.unplayable import Unplayable
from tests.submissions.entries import write


@pytest.fixture
def opened(tmp_path):
    numbers = count()
    return lambda submission: take_in(submission, tmp_path / f"staging{next(numbers)}")


@pytest.fixture
def take(tmp_path, opened):
    """Takes in the one entry that some files in a folder of submissions make."""
    numbers = count()

    def take(files):
        folder = write(tmp_path / f"in{next(numbers)}", files)
        (submission,) = Intake(folder).listing().submissions
        return opened(submission)

    return take


@pytest.fixture
def refusal(take):
    def refusal(files):
        with pytest.raises(Unplayable) as caught:
            take(files)
        return caught.value.in_full

    return refusal
