"""Telling a node's report from a job's log that only begins with one."""

import re
from itertools import islice

from gpu_forensics.parsers.formats.format import Reading
from gpu_forensics.parsers.formats.lines import Line

# Not a job's: indented lines, rules, prompts, legends, the tools' complaints and the kernel's.
_OTHERS = re.compile(r"(?![\s=_*.$#-]|GPU|ERROR:root:|\[ *\d+\.\d+\]|$)")
_ALARMING = re.compile(r"(?i)error|exception|fault\b|abort|killed")
_FEW = 5


def claim(file: Reading, name: str, after: list[Line]) -> bool:
    """Notes a report that these lines follow, and says whether the file is only a report.

    Most job scripts for AMD GPUs begin with `rocm-smi`. Were the file taken for its report, the
    job's own lines would go unread, and a failed run would look like a healthy node.
    """
    file.parsed.node.formats.add(name)
    return not has_a_jobs_lines(after)


def has_a_jobs_lines(lines: list[Line]) -> bool:
    others = list(islice((line.text for line in lines if _OTHERS.match(line.text)), _FEW + 1))
    return len(others) > _FEW or any(map(_ALARMING.search, others))
