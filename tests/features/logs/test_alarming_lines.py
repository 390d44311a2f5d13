import re

import pytest

from gpu_forensics.features.logs import unexplained
from gpu_forensics.features.logs.unexplained import is_alarming


def test_no_word_of_alarm_is_lost_to_the_quick_check():
    patterns = (unexplained._GRAVE, unexplained._MILD)
    words = {word for each in patterns for word in re.findall(r"[A-Za-z ]{4,}", each.pattern)}
    words |= {word.removeprefix("b") for word in words}  # of a word boundary
    lines = [f"it said {word} then" for word in words]
    alarms = [line for line in lines if any(each.search(line) for each in patterns)]
    assert len(alarms) > 25
    assert [line for line in alarms if not is_alarming(line)] == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("worker exited with code 70", True),
        ("worker exited with code 0", False),
        ("ERROR count: 20 errors", True),
        ("ERROR count: 0 errors", False),
        ("E0105 08:10:06 the store went away", True),
        ("训练失败", True),
        ("loaded 507 samples", False),
    ],
)
def test_numbers_and_other_scripts_still_decide(line, expected):
    assert is_alarming(line) is expected
