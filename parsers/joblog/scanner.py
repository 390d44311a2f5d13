"""One pass over a text log, or over one stretch of a large one."""

from collections.abc import Callable, Iterable

import numpy as np

from gpu_forensics.parsers.evidence.rows import ParsedFile
from gpu_forensics.parsers.joblog.catalogue import Catalogue
from gpu_forensics.parsers.joblog.dense import DenseLines
from gpu_forensics.parsers.joblog.matcher import Matcher
from gpu_forensics.parsers.joblog.openings import Openings
from gpu_forensics.parsers.joblog.writers import Writers
from gpu_forensics.parsers.text.blocks import Block


def scan_log(
    parsed: ParsedFile,
    blocks: Iterable[Block],
    catalogue: Catalogue,
    on_kernel_lines: Callable[[Block], None],
    is_start_of_file: bool,
) -> None:
    """`on_kernel_lines` gets each block from the first that holds a line of a kernel log."""
    writers = Writers()
    matcher = Matcher(
        parsed.name, catalogue, writers.origins, parsed.problems, Openings(is_start_of_file)
    )
    dense = DenseLines(parsed.name, writers.origins)
    for block in blocks:
        labels = writers.label(block)
        earlier = len(matcher.boundaries)
        matcher.add(block, labels)
        if matcher.has_kernel_lines:
            on_kernel_lines(block)
        boundaries = np.array(matcher.boundaries[earlier:], np.int64)
        section = earlier + boundaries.searchsorted(block.numbers, side="right")
        dense.add(block, labels, section)
        parsed.lines = max(parsed.lines, int(block.numbers[-1]))
        _check_encoding(block.raw, parsed.problems)
    parsed.rows.events += matcher.events
    dense.fill(parsed.rows)


def _check_encoding(data: bytes, problems: list[str]) -> None:
    problem = "holds bytes that are not UTF-8; the text around them was read"
    if problem not in problems and not data.isascii():
        try:
            data.decode()
        except UnicodeDecodeError:
            problems.append(problem)
