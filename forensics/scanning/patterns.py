"""Finding jobs by the patterns that the user gives."""

import re
from collections.abc import Mapping, Sequence
from copy import copy

from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.scanning import naming
from gpu_forensics.scanning.discovery import discover, merge_same_ids
from gpu_forensics.scanning.found import Found, Job, Reason
from gpu_forensics.scanning.listing import Tree
from gpu_forensics.scanning.peeking import peek

AUTO = "auto"  # stands for the default discovery, of what the other patterns leave


def discover_by_pattern(
    tree: Tree,
    patterns: str | Sequence[str],
    columns: Mapping[str, str],
) -> Found:
    """Each file goes by the first pattern that fits it."""
    patterns = [patterns] if isinstance(patterns, str) else patterns
    expressions = {pattern: _compile(pattern) for pattern in patterns if pattern != AUTO}
    jobs, rest = dict[str, Job](), copy(tree)
    rest.entries = []
    for entry in tree.entries:
        matches = (each.match(entry.name) for each in expressions.values())
        if match := next(filter(None, matches), None):
            job_id, path = match.groupdict().get("job"), _path_of(match)
            jobs.setdefault(job_id or path, Job(job_id, path, [])).files.append(entry)
        else:
            rest.entries.append(entry)
    found = Found(list(jobs.values()))
    found.idle_patterns = [
        pattern
        for pattern, expression in expressions.items()
        if not any(expression.match(entry.name) for entry in tree.entries)
    ]
    if AUTO in patterns:
        found.add(discover(rest, columns))
        found.jobs = merge_same_ids(found.jobs)
    else:
        for entry in rest.entries:
            found.set_aside(entry, peek(tree.source(entry), columns), Reason.no_pattern)
    return found


def _path_of(match: re.Match[str]) -> str:
    path = match[0]
    if "rank" in match.groupdict():
        path = f"{path[: match.start('rank')]}*{path[match.end('rank') :]}"
    return naming.stem_of(path) if match[0] == match.string else path


def _compile(pattern: str) -> re.Pattern[str]:
    wild = {"**/": "(?:.*/)?", "/**": "/.*", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    wild["{rank}"] = "(?P<rank>[^/]*?)"
    ids = {"{job}": "[^/]+?", "%j": "[0-9]+", "%A_%a": "[0-9]+_[0-9]+"}
    pieces = re.split(r"(\{job\}|\{rank\}|%A_%a|%\w|\*\*/|/\*\*$|\*\*|[*?])", pattern.strip("/"))
    is_repeated = sum(piece in ids for piece in pieces) > 1 or pieces.count("{rank}") > 1
    if is_repeated or re.search(r"\{(?!(?:job|rank)\})\w*\}", pattern):
        raise InputError(
            f"--pattern {pattern}: each placeholder, {{job}} or {{rank}}, may stand once; "
            "there are no others"
        )
    body = "".join(
        f"(?P<job>{ids[piece]})"
        if piece in ids
        else "[^/]*"
        if piece.startswith("%") and len(piece) == 2
        else wild.get(piece, re.escape(piece))
        for piece in pieces
    )
    any_depth = "" if "/" in pattern else "(?:.*?/)??"
    return re.compile(f"{any_depth}{body}(?=/|$)", re.DOTALL)
