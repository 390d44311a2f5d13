"""Handing a node's text or JSON to every reader that finds its own lines in it.

People gather several commands' output, from several hosts, in one file.
"""

import json
import re
from collections.abc import Iterable
from typing import Any

from gpu_forensics.parsers.formats.format import Reading
from gpu_forensics.parsers.formats.known import JSON_FORMATS, TEXT_FORMATS, markers_in
from gpu_forensics.parsers.formats.lines import Line

_WRONG_SHAPE = (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


def read_text_reports(file: Reading, hosts: Iterable[list[Line]]) -> list[str]:
    """The formats that were found."""
    # One without markers is known only by the file's start.
    formats = [f for f in TEXT_FORMATS if f.markers or (f.fits and f.fits(file.data))]
    if file.is_log:  # each reader takes a step for each line
        present = markers_in(file.data)
        formats = [f for f in formats if not f.markers or any(m in present for m in f.markers)]
    found = [each.name for lines in hosts for each in formats if each.read(lines, file)]
    file.samples.finish()
    return list(dict.fromkeys(found))


def read_json_reports(file: Reading) -> list[str]:
    documents = _documents(file.data, file.parsed.problems)
    try:
        found = [each.name for each in JSON_FORMATS if documents and each.read(documents, file)]
    except _WRONG_SHAPE as error:
        file.parsed.problems.append(f"its JSON does not have the expected shape: {error!r:.80}")
        found = []
    file.samples.finish()
    return found


def _documents(data: bytes, problems: list[str]) -> list[Any]:
    """Tools print warnings before their JSON, and scripts append one answer to another."""
    text, decoder = data.decode(errors="replace"), json.JSONDecoder()
    text = re.sub(r'("nvml_dev": *\d+)(?=\s*")', r"\1,", text)  # NCCL 2.28 leaves this comma out
    documents, at = [], 0
    opening = re.compile(r'\{\s*"|\[\s*\{')
    while start := opening.search(text, at):
        try:
            document, at = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            why = "nested too deeply" if isinstance(error, RecursionError) else error
            problems.append(f"not valid JSON: {why}")
            break
        documents.append(document)
    return documents
