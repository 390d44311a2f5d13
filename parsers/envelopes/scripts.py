"""Where the script or source ends that a job printed before its own output.

Code holds error messages that nobody raised, and farewells that nobody reached.
"""

import re
from collections.abc import Iterable

SEARCHED_BYTES = 4 << 20

_SCRIPT_NAME = re.compile(r"\.(?:py[iw]?|(?:ba|z|c|k)?sh|sbatch|slurm|pbs|lsf|pl)$")
_PYTHON = re.compile(
    r"(?m)^(?:import \w[\w.]*(?: as \w+)?(?:, \w+)*|from [\w.]+ import .+|(?:def|class) \w+.*:)\r?$"
)
_LONG_QUOTE = re.compile("\"\"\"|'''")
_HERE_DOCUMENT = re.compile(r"(?<!<)<<-? *['\"]?([A-Za-z_]\w*)['\"]?(?:\s*$| *[>|])")
# What no statement starts with: a time, a rank's tag, a sentence, a program's name and a colon.
_OUTPUT = re.compile(
    r"\[?\d{2,4}[-/:]\d\d|\[(?:rank|default|INFO|WARN|\d+[,\]]|[IWEF]\d{3})"
    r"|[IWEF]\d{4} | {0,4}\d+: "
    r"|\[[\w./-]+\] ?[\w\[]|=>>|>{4}|:::|# nThread|={8}|-{8}|\*{8}"
    r"|[A-Z][a-z']+ (?![=+|-])[\w(]|[\w./-]+(?::\d+){0,2}: (?!.* = )\S|[\w.-]+:\d+:\d+ \["
    r"|\+{1,2} \w|\(\w.* pid=\d|\r? *\d+%\||\{'loss'|terminate called|Killed\s*$"
    r"|\d[\d.]*\s*$|\w+[ :]+\d+\.\d{3}|(?:step|iter|epoch)=\d+,? \w+="
    r"| ?(?:step|iter|iteration|epoch)[ :]+\d+(?:/| *\||,? [a-z])"
)
# `cat $0` of a script with no final newline runs into the rule that the script prints next.
_GLUED_RULE = re.compile(r"(?!.*(?:echo|printf|#)).{0,999}\w(?:-{8,}|={8,}|\*{8,})\s*$")
_KEYWORD = re.compile(r"(?:else|try|except|finally|default|lambda):")


def starts_as_code(head: bytes) -> bool:
    start = head[:4096].decode(errors="replace")
    return start.startswith(("#!", "#SBATCH", "#PBS", "#BSUB")) or (
        any(word in start for word in ("import ", "def ", "class "))
        and len(_PYTHON.findall(start)) >= 2
        and count_code_lines(start.split("\n")[:3]) is None
    )


def is_named_as_code(name: str) -> bool:
    return bool(_SCRIPT_NAME.search(name))


def count_code_lines(lines: Iterable[str]) -> int | None:
    """How many lines come before the first that is output. None if all are code."""
    closer, goes_on = "", False
    for number, line in enumerate(lines):
        if not closer and not goes_on and _OUTPUT.match(line) and not _KEYWORD.match(line):
            return number
        if not closer and _GLUED_RULE.match(line):
            return number + 1
        goes_on = line.rstrip().endswith("\\")
        closer = _awaited_after(line, closer)
    return None


def _awaited_after(line: str, closer: str) -> str:
    """What will end the long string or here-document that is open after this line."""
    if closer and not _LONG_QUOTE.match(closer):
        return "" if line.strip() == closer else closer
    if not closer and line.lstrip().startswith("#"):
        return ""
    for quote in _LONG_QUOTE.findall(line):
        closer = "" if quote == closer else closer or quote
    document = None if closer else _HERE_DOCUMENT.search(line)
    return document[1] if document else closer
