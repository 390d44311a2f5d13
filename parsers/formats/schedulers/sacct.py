"""`sacct` output: parsable, fixed-width, or with no header.

JobID|State|ExitCode|Start|End|NodeList|AllocTRES
123|NODE_FAIL|1:0|2025-03-01T12:00:00|2025-03-01T14:00:00|n[1-2]|gres/gpu=16
"""

import csv
import posixpath
import re
from collections.abc import Iterator

from gpu_forensics.parsers.evidence.node import JobRecord
from gpu_forensics.parsers.evidence.rows import ParsedFile
from gpu_forensics.parsers.formats.format import TextFormat
from gpu_forensics.parsers.formats.lines import Line
from gpu_forensics.parsers.text.dates import parse_dates
from gpu_forensics.parsers.text.hosts import Ranges
from gpu_forensics.parsers.text.quoting import without_escapes
from gpu_forensics.parsers.text.screen import Screen

STATES = (
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "COMPLETING",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PENDING",
    "PREEMPTED",
    "REQUEUED",
    "RESIZING",
    "REVOKED",
    "RUNNING",
    "SUSPENDED",
    "TIMEOUT",
)
_STATE = "|".join(state[:9] for state in STATES)
_ANY_STATE = Screen([_STATE.encode()])
_HEADER = re.compile(r"(?i)(?=.*\bjob[ _]?id(?:raw)?\b)(?=.*\bstate\b)[^:]*$")
_BARE_ROW = re.compile(rf"\s*(\d[\w.+\[\]-]*)[\s|](?:.*?[\s|])??((?:{_STATE})\S*?)(?=[\s|]|$)(.*)")
_STAMP = r"\d{4}-\d\d-\d\dT[\d:]{8}"

Row = tuple[Line, dict[str, str]]


def has_sacct(data: bytes) -> bool:
    text = without_escapes(data[:16384]).decode(errors="replace")
    if not (("state" in (lower := text.lower()) and "job" in lower) or _ANY_STATE.found_in(text)):
        return False
    lines = [line[:3000] for line in text.splitlines()[:200]]
    rows = (Line(0, None, line, line) for line in lines if re.match(r"\s*\d+[\s|]", line))
    return any(map(_HEADER.match, lines)) or any(_bare_rows(list(rows)))


def read_sacct(lines: list[Line], parsed: ParsedFile) -> bool:
    header = next(
        (n for n, line in enumerate(lines[:200]) if _HEADER.match(line.text[:5000])), None
    )
    rows = list(_bare_rows(lines) if header is None else _rows(lines[header], lines[header + 1 :]))
    rows = [(line, row) for line, row in rows if _state(row.get("state", "")) and _job_id(row)]
    stamps = [row.get(name, "").strip() for _, row in rows for name in ("start", "end")]
    times = parse_dates(
        [stamp if stamp[:1].isdigit() else "" for stamp in stamps], parsed.problems
    ).seconds
    latest: dict[str, JobRecord] = {}
    ranges = Ranges(sum(len(line.text) for line, _ in rows))
    for number, (line, row) in enumerate(rows):
        record = _record(line, row, parsed.name, ranges)
        record.start, record.end = (
            t if t == t else None for t in times[2 * number : 2 * number + 2].tolist()
        )
        job, is_step, _ = record.job_id.partition(".")
        if is_step and job in latest:
            latest[job].steps.append(record)
        else:
            record.job_id = job
            latest[job] = record
            parsed.node.jobs.append(record)
    parsed.problems += filter(None, [ranges.problem])
    return bool(rows)


def _rows(header: Line, lines: list[Line]) -> Iterator[Row]:
    filled = [line for line in lines if line.text.strip()]
    if filled and re.fullmatch(r"[- ]+", filled[0].text):
        spans = [dashes.span() for dashes in re.finditer("-+", filled[0].text)]
        names = [_name(header.text[a:b]) for a, b in spans]
        for line in filled[1:]:
            yield (
                line,
                {name: line.text[a:b].strip() for name, (a, b) in zip(names, spans, strict=True)},
            )
        return
    delimiter = next((d for d in ("|#", "|", "\t", ";", ",") if d in header.text), None)
    names = [_name(cell) for cell in _cells(header.text, delimiter)]
    first, text = None, ""
    for line in filled:
        # A submit line or comment may hold newlines, so a short record goes on in the next line.
        first, text = (first, f"{text} {line.text}") if first else (line, line.text)
        cells = _cells(text, delimiter)
        if len(cells) >= len(names) or len(names) < 30:
            yield first, dict(zip(names, cells, strict=False))
            first = None


def _cells(text: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return re.sub(r" by \d+", "", text).split()
    if delimiter.startswith("|") and not text.startswith('"'):
        return text.split(delimiter)
    return next(csv.reader([text.replace("\r", "")], delimiter=delimiter[0]), [])


def _name(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).lower()


def _bare_rows(lines: list[Line]) -> Iterator[Row]:
    """Without a header, each cell is told by its shape."""
    for line in lines:
        if (row := _BARE_ROW.match(line.text[:2000])) and (
            code := re.search(r"(?<![\d:])\d+:\d+(?![\d:])", row[3])
        ):
            stamps = re.findall(_STAMP, line.text)[-2:]
            nodes = re.search(r"[\s|]([A-Za-z][\w-]*(?:\[[\d,-]+\]|\d))[\s|]*$", row[3])
            cells = {"jobid": row[1], "state": row[2], "exitcode": code[0]}
            yield (
                line,
                cells
                | dict(zip(("start", "end"), stamps, strict=False))
                | {"nodelist": nodes[1] if nodes else ""},
            )


def _job_id(row: dict[str, str]) -> str:
    return (row.get("jobid") or row.get("jobidraw") or "").strip()


def _state(cell: str) -> str | None:
    """Fixed-width output cuts a state short and ends it with +."""
    word = re.split(r"[ +]", cell.strip().upper())[0]
    return next((state for state in STATES if len(word) > 4 and state.startswith(word)), None)


def _record(line: Line, row: dict[str, str], file: str, ranges: Ranges) -> JobRecord:
    code = re.match(r"\s*(\d{1,4}):(\d{1,4})", row.get("exitcode", ""))
    tres = row.get("alloctres") or row.get("reqtres") or row.get("allocgres") or ""
    # Typed and untyped counts are the same GPUs.
    gpus = re.search(r"gres/gpu=(\d{1,7})", tres) or re.search(
        r"\bgpu(?::[\w.-]+)?[=:](\d{1,7})\b", tres
    )
    nodes = row.get("nodelist", "").strip()
    return JobRecord(
        line.quote(file),
        _job_id(row),
        _state(row["state"]) or "",
        exit_code=int(code[1]) if code else None,
        signal=int(code[2]) if code else None,
        hosts=[] if nodes.startswith("None") or nodes.endswith("+") else ranges.hosts(nodes),
        gpus=int(gpus[1]) if gpus else None,
        account=row.get("account", "").strip() or None,
        elapsed=_elapsed(row),
        user=row.get("user", "").strip() or None,
        outputs=_outputs(row),
    )


def _outputs(row: dict[str, str]) -> list[str]:
    """StdOut and StdErr, with what sacct knows of `%j` and its like filled in."""
    job, _, task = _job_id(row).partition("_")
    known = {"j": row.get("jobidraw") or ("" if task else job), "A": job, "a": task}
    known |= {"x": row.get("jobname", ""), "u": row.get("user", "")}

    def filled(mark: re.Match[str]) -> str:
        value = known.get(mark[2], "").strip()
        return value.zfill(int(mark[1] or 0)) if value else mark[0]

    paths = {row.get(name, "").strip() for name in ("stdout", "stderr")} - {""}
    folder = row.get("workdir", "").strip()
    return sorted(
        posixpath.normpath(posixpath.join(folder, re.sub(r"%(\d?)(\w)", filled, path)))
        for path in paths
    )


def _elapsed(row: dict[str, str]) -> float | None:
    if raw := re.fullmatch(r"\s*([0-9]{1,9})\s*", row.get("elapsedraw", "")):
        return float(raw[1])
    shown = re.fullmatch(r"\s*(?:(\d{1,4})-)?(\d\d):(\d\d):(\d\d)\s*", row.get("elapsed", ""))
    units = (86400, 3600, 60, 1)
    return (
        float(sum(int(n or 0) * u for n, u in zip(shown.groups(), units, strict=True)))
        if shown
        else None
    )


SACCT = TextFormat(
    "sacct", "scheduler", (), lambda lines, file: read_sacct(lines, file.parsed), fits=has_sacct
)
