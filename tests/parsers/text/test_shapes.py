"""An answer that is remembered by a line's shape must be right for every line of that shape."""

from hypothesis import given, settings
from hypothesis import strategies as st

from gpu_forensics.parsers.evidence.rows import Origin, Row
from gpu_forensics.parsers.joblog.progress import parse_progress
from gpu_forensics.parsers.text import quoting
from gpu_forensics.parsers.text.shapes import by_shape

ASCII = st.characters(min_codepoint=32, max_codepoint=126)


def test_lines_that_differ_in_their_digits_are_worked_out_once():
    asked = []
    length = by_shape(lambda text: asked.append(text) or len(text))
    lines = ["step 120 é", "step 987 é", "step 1200 é", "half of a pair: \ud83d"]
    assert [length(line) for line in lines] == list(map(len, lines))
    assert asked == ["step 000 é", "step 0000 é", "half of a pair: \ud83d"]


def test_progress_lines_of_one_shape_keep_their_own_numbers():
    def read(line):
        found = parse_progress(Row("", 1, Origin(), line, None), line)
        return found.epoch, found.step, found.loss, found.seconds, found.is_bar

    assert read("epoch 1/3 step 12 loss 2.5 0.0s/it time: 4.0") == (1, 12, 2.5, 4.0, True)
    assert read("epoch 3/3 step 47 loss 0.1 1.5s/it time: 4.0") == (3, 47, 0.1, 1.5, False)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.from_regex(quoting._SECRET, alphabet=ASCII))
def test_a_secret_stands_at_the_same_place_in_its_shape(line):
    assert list(quoting._hidden_spans(line)) == quoting._secret_spans(line) != []
