"""The signatures in force, and the search for their literals."""

import os
import threading
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

import hyperscan
import numpy as np
import regex
import yaml
from pydantic import ValidationError

from gpu_forensics.parsers.evidence.faults import FAULTS
from gpu_forensics.parsers.evidence.signature import Signature
from gpu_forensics.parsers.evidence.topics import TOPICS
from gpu_forensics.parsers.io import limits
from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.parsers.io.yaml_file import Entry, Loader, read_entries

TRACEBACK = "Traceback (most recent call"
TRACEBACK_LITERAL = 0  # its number among the literals
_KERNEL_MARKERS = ("NVRM: ", "Killed process ", "SXid (")  # a kernel log pasted into a job's
_LAST_ERROR = "Last error:"  # torch puts NCCL's own message on the next line
LAST_ERROR_LITERAL = 1
KERNEL_LITERALS = range(2, 2 + len(_KERNEL_MARKERS))

_SITE_PRIORITY = 100
_EXPECTED = "signatures, each with id, literals and fault, or causes, each with cause and do"
_COMMON_ENDING = regex.compile(
    r"(?i)(?:(?:t iter)?a?tion|ion|ime|er|ed|(?<=n)an|(?<=number) of)[ :]*$"
)


# A match's fields and start. Equal lines share one, so its fields are never changed.
Found = tuple[dict[str, str], int]


class Catalogue:
    def __init__(self, signatures: Sequence[Signature]) -> None:
        """Of two signatures that match a line, the higher priority wins, then the earlier."""
        self.signatures = sorted(signatures, key=lambda signature: -signature.priority)
        self.by_id = {signature.id: signature for signature in self.signatures}
        self.number_of = {signature.id: n for n, signature in enumerate(self.signatures)}
        owners: dict[tuple[str, bool], list[int]] = {
            (literal, False): [] for literal in (TRACEBACK, _LAST_ERROR, *_KERNEL_MARKERS)
        }
        for index, signature in enumerate(self.signatures):
            for literal in signature.literals:
                owners.setdefault((literal, signature.ignore_case), []).append(index)
        self.owners = list(owners.values())
        self.may_be_in_prefix = np.array(
            [
                number < KERNEL_LITERALS.stop or any(self.signatures[n].whole_line for n in own)
                for number, own in enumerate(self.owners)
            ]
        )
        self._database = hyperscan.Database()
        self._database.compile(
            expressions=[_escaped(_rare_ending(literal)) for literal, _ in owners],
            ids=list(range(len(owners))),
            flags=[hyperscan.HS_FLAG_CASELESS if caseless else 0 for _, caseless in owners],
        )
        self._thread = threading.local()
        self._patterns: dict[int, tuple[regex.Pattern[str], list[tuple[int, str]]]] = {}
        self.search = lru_cache(4096)(self._search)  # every rank writes the same messages
        self.candidates = lru_cache(4096)(self._candidates)

    def _search(self, number: int, text: str) -> Found | None:
        """Raises TimeoutError when the signature's pattern runs away."""
        if number not in self._patterns:
            pattern = self.signatures[number].compiled()
            self._patterns[number] = (
                pattern,
                [(n - 1, name) for name, n in pattern.groupindex.items()],
            )
        pattern, groups = self._patterns[number]
        match = pattern.search(text, timeout=limits.PATTERN_SECONDS)
        if not match:
            return None
        values = match.groups()  # twenty times quicker than groupdict
        return {name: values[n] for n, name in groups if values[n] is not None}, match.start()

    def _candidates(self, *literals: int) -> tuple[int, ...]:
        """The numbers of the signatures that have one of these literals, the best first."""
        return tuple(sorted({number for literal in literals for number in self.owners[literal]}))

    def find_literals(self, data: bytes) -> tuple[list[int], list[int]]:
        """For each hit, the literal's number and the offset of its end."""
        literals: list[int] = []
        ends: list[int] = []

        def on_hit(literal: int, _start: int, end: int, _flags: int, _context: object) -> None:
            literals.append(literal)
            ends.append(end)

        if not hasattr(self._thread, "scratch"):
            self._thread.scratch = hyperscan.Scratch(self._database)
        self._database.scan(data, match_event_handler=on_hit, scratch=self._thread.scratch)
        return literals, ends


def _rare_ending(literal: str) -> str:
    """Hyperscan screens by a literal's end, so a common ending halves its speed."""
    shorter = _COMMON_ENDING.sub("", literal)
    return shorter if len(shorter) >= 7 else literal


def _escaped(literal: str) -> bytes:
    return b"".join(b"\\x%02x" % byte for byte in literal.encode())


class Catalogues:
    """One for each source of lines, built when it is first needed."""

    def __init__(
        self, site_rules: Sequence[str | os.PathLike[str]] = (), without: Collection[str] = ()
    ) -> None:
        """`without` switches built-in signatures off by id, to see what the reader can do alone."""
        self._without = frozenset(without)
        files = [read_entries(Path(path), _EXPECTED) for path in site_rules]
        self._site = tuple(rule for entries in files for rule in _site_signatures(entries))
        self.causes = [entry for entries in files for entry in entries if "cause" in entry.keys]

    @property
    def ids(self) -> set[str]:
        return {signature.id for signature in (*self._site, *built_in_signatures())}

    @property
    def notes(self) -> list[str]:
        from difflib import get_close_matches

        return [
            f"Signature {rule.id} names a new fault, {rule.fault}. Did you mean {meant}?"
            for rule in self._site
            if rule.fault and rule.fault not in FAULTS
            for meant in get_close_matches(rule.fault, FAULTS, 1, cutoff=0.85)
        ] + [
            f"No rule knows the topic {rule.topic} of signature {rule.id}, so it was ignored."
            for rule in self._site
            if rule.topic and rule.topic not in TOPICS[rule.source]
        ]

    @property
    def job(self) -> Catalogue:
        return _catalogue(self._site, self._without, "job")

    @property
    def kernel(self) -> Catalogue:
        return _catalogue(self._site, self._without, "kernel")


@cache
def _catalogue(site: tuple[Signature, ...], without: frozenset[str], source: str) -> Catalogue:
    replaced = without | {signature.id for signature in site}
    signatures = [*site, *(s for s in built_in_signatures() if s.id not in replaced)]
    return Catalogue([signature for signature in signatures if signature.source == source])


@cache
def signatures_by_file() -> dict[str, tuple[Signature, ...]]:
    folder = files("gpu_forensics.parsers.joblog") / "signatures"
    return {
        file.name.removesuffix(".yaml"): tuple(
            Signature(**entry) for entry in yaml.load(file.read_bytes(), Loader)
        )
        for file in sorted(folder.iterdir(), key=str)
        if file.name.endswith(".yaml")
    }


def built_in_signatures() -> list[Signature]:
    return [signature for own in signatures_by_file().values() for signature in own]


def _site_signatures(entries: list[Entry]) -> list[Signature]:
    signatures: dict[str, Signature] = {}
    for number, (place, keys) in enumerate(entries, 1):
        if "cause" not in keys:
            if "do" in keys:
                raise InputError(f"{place}: an entry with do needs a cause, which is its id")
            signature = _site_signature(f"{place}: signature {keys.get('id', number)}", keys)
            if signatures.setdefault(signature.id, signature) is not signature:
                raise InputError(f"{place}: two signatures have the id {signature.id}")
    return list(signatures.values())


def _site_signature(place: str, entry: dict[str, object]) -> Signature:
    entry = {"priority": _SITE_PRIORITY, **entry}
    if "literal" in entry:
        entry["literals"] = entry.pop("literal")
    for key in ("literals", "match", "no_match"):
        if isinstance(entry.get(key), str):
            entry[key] = [entry[key]]
    try:
        signature = Signature.model_validate(entry)
        signature.compiled()
        failed = signature.topic_problem() or failed_example(signature)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{place}: {': '.join([*map(str, first['loc']), first['msg']])}") from None
    except (regex.error, TimeoutError) as error:
        raise InputError(f"{place}: bad pattern: {error}") from None
    if failed:
        raise InputError(f"{place}: {failed}")
    return signature


def failed_example(signature: Signature) -> str | None:
    def matches(line: str) -> bool:
        fold = str.lower if signature.ignore_case else str
        has_literal = any(fold(literal) in fold(line) for literal in signature.literals)
        return has_literal and bool(signature.search(line))

    missed = [f"does not match its example {x!r}" for x in signature.match if not matches(x)]
    extra = [f"matches its no_match example {x!r}" for x in signature.no_match if matches(x)]
    return next(iter(missed + extra), None)
