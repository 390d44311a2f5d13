"""A screen may pass lines that its pattern rejects, but never stop one that it would match."""

from hypothesis import given, settings
from hypothesis import strategies as st

from gpu_forensics.features.logs import unexplained
from gpu_forensics.parsers.formats.linux import kernel
from gpu_forensics.parsers.joblog import progress
from gpu_forensics.parsers.text import quoting

QUICK = settings(max_examples=150, derandomize=True, deadline=None)
ASCII = st.characters(min_codepoint=32, max_codepoint=126)


def matching(*patterns):
    return st.one_of(*(st.from_regex(pattern, alphabet=ASCII) for pattern in patterns))


@QUICK
@given(st.data())
def test_step_times(data):
    number = data.draw(st.integers(0, len(progress._STEP_TIMES) - 1))
    line = data.draw(matching(progress._STEP_TIMES[number][0]))
    assert number in progress._OF_STEP_TIMES.found_in(line)


@QUICK
@given(matching(progress._PLAIN_PROGRESS))
def test_progress(line):
    assert progress.starts_as_progress(line)


@QUICK
@given(matching(unexplained._MILD))
def test_alarms(line):
    assert unexplained._MAY_ALARM.found_in(line)


@QUICK
@given(matching(unexplained._GRAVE.pattern.replace("|错误|失败", "")))
def test_grave_alarms(line):
    assert unexplained._MAY_ALARM.found_in(line)


@QUICK
@given(st.from_regex(kernel.KERNEL_LINE))
def test_kernel_lines(line):
    assert kernel._MAY_BE_KERNELS.found_in(line)


@QUICK
@given(matching(quoting._SECRET))
def test_secrets(line):
    assert quoting._MAY_BE_SECRET.found_in(line)
