"""A name for a failure that stays the same whatever its numbers, hosts and folders."""

import hashlib
import re
from collections.abc import Iterator
from posixpath import basename

from gpu_forensics.features.logs.errors import Error
from gpu_forensics.parsers.evidence.faults import family_of
from gpu_forensics.remedies.matching import Remedy
from gpu_forensics.remedies.situation import Situation

_FOLDERS = re.compile(r"[^\s'\"(\[=]*[/\\]")
_VARIABLE = re.compile(
    r"host=\S+|\S+\.(?:com|org|net|edu|gov|io|internal|local)\b|[\w.:-]*\d[\w-]*|\b[0-9a-f]{8,}\b|\b[KMGT]i?B\b|\bbytes\b"
)
_FILE = re.compile(r"(?<=[/\\])[\w-]+\.[a-z]{2,12}\b")
_WORDS = 24
_TERSE = 6  # words, as in "list index out of range"
# One step that does not fit gives any of these, by the state of the heap at that moment.
_OF_A_FULL_HEAP = tuple(
    f"cuda.oom.{name}" for name in ("too_large", "fragmented", "huge_request", "growth", "late")
)
# These strike wherever the program happens to be, in words that vary with the state of the host.
_ANYWHERE = ("gpu_oom", "cuda_error", "process_crash", "storage", "net_setup")


def fingerprint_of(situation: Situation, remedy: Remedy) -> str | None:
    fault, cause, error = situation.best.fault, remedy.cause, situation.error
    if fault == "none":
        return None
    parts = [fault, cause.cause if cause and cause.cause not in _OF_A_FULL_HEAP else ""]
    if fault == "unknown" and situation.launch.has_failed:
        logged = (each for each in situation.errors[:1] if each.row)  # no scheduler's record
        parts += (_words(each.wording.partition("\n")[0], situation) for each in logged)
    elif fault == "host_oom":  # data that does not fit, or memory that grew with the steps
        parts.append("trained" if situation.step else "")
    elif fault == "unknown":  # all that is known of it is where it fell silent
        parts += (_words(proof.quote.text, situation) for proof in situation.best.proofs[:1])
    elif error and family_of(fault) in ("job", "site", "host", "network") and error.row:
        is_told = fault in _ANYWHERE and cause is not None and not cause.is_a_fallback
        if not is_told and fault not in ("node_down", "net_link"):
            parts += _of_an_exception(error, situation)
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:12]


def _of_an_exception(error: Error, situation: Situation) -> Iterator[str]:
    message = _words(error.message, situation)
    yield from ((error.type or "").rpartition(".")[2], message)
    yield from (_of_a_file(name, situation) for name in _FILE.findall(error.message))
    if frame := error.own_frame:
        yield from (_of_a_file(basename(frame.file), situation), frame.function)
        if len(message.split()) <= _TERSE and "'" not in error.message:
            yield _words(frame.code, situation)


def _of_a_file(name: str, situation: Situation) -> str:
    """Keeps the words beside a number: val_2010.csv is not train_2010.csv."""
    return _words(re.sub("[_.-]", " ", name), situation)


def _words(text: str, situation: Situation) -> str:
    hosts = situation.launch.rows.all_hosts
    tokens = re.findall(r"[\w.-]+", _VARIABLE.sub(" ", _FOLDERS.sub(" ", text)))
    words = (token.strip(".-") for token in tokens if token.partition(".")[0] not in hosts)
    return " ".join(list(dict.fromkeys(filter(None, words)))[:_WORDS])
