"""The causes in force: the built-in ones, and those of a site's rules files."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files

import regex
import yaml
from pydantic import ValidationError

from gpu_forensics.parsers.evidence.faults import FAULTS
from gpu_forensics.parsers.io import limits
from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.parsers.io.yaml_file import Entry, Loader
from gpu_forensics.remedies.cause import Cause
from gpu_forensics.remedies.conditions import CONDITIONS
from gpu_forensics.remedies.situation import FACTS
from gpu_forensics.remedies.templates import fields_in, has_a_quoted_field

SITE_PRIORITY = 100


@cache
def causes_by_file() -> dict[str, tuple[Cause, ...]]:
    folder = files("gpu_forensics.remedies") / "causes"
    return {
        file.name.removesuffix(".yaml"): tuple(
            Cause(**entry) for entry in yaml.load(file.read_bytes(), Loader)
        )
        for file in sorted(folder.iterdir(), key=str)
        if file.name.endswith(".yaml")
    }


@cache
def built_in_causes() -> dict[str, Cause]:
    return {cause.cause: cause for own in causes_by_file().values() for cause in own}


def site_causes(entries: Iterable[Entry], signatures: Iterable[str]) -> tuple[Cause, ...]:
    """`signatures` has the ids in force. Raises InputError with the file and line of a mistake."""
    known, causes = set(signatures), dict[str, Cause]()
    for entry in entries:
        place = f"{entry.place}: cause {entry.keys['cause']}"
        try:
            cause = Cause.model_validate(_completed(entry.keys))
            problem = next(problems_of(cause, known), None)
        except ValidationError as error:
            first = error.errors()[0]
            problem = ": ".join([*map(str, first["loc"]), first["msg"]])
        except (regex.error, TimeoutError) as error:
            problem = f"bad pattern: {error}"
        if problem or cause.cause in causes:
            raise InputError(f"{place}: {problem or 'it stands twice'}")
        causes[cause.cause] = cause
    return tuple(causes.values())


def _completed(keys: dict[str, object]) -> dict[str, object]:
    """An entry with a built-in id changes only the keys that it gives."""
    built_in = built_in_causes().get(str(keys["cause"]))
    if built_in is None:
        return {"priority": SITE_PRIORITY, **keys}
    outdated = {"examples", *(("command", "otherwise") if "do" in keys else ())}
    return {**built_in.model_dump(exclude=outdated), **keys}


def problems_of(cause: Cause, signatures: set[str]) -> Iterator[str]:
    from difflib import get_close_matches

    is_named_by_a_rule = cause.cause in built_in_causes()
    if not (cause.patterns or cause.signatures or cause.faults or cause.when or is_named_by_a_rule):
        meant = get_close_matches(cause.cause, built_in_causes(), 1, cutoff=0.8)
        hint = f"; did you mean {meant[0]}?" if meant else ""
        yield f"it is not built in, so it needs error, frames, log, signatures or faults{hint}"
    if cause.when and cause.when not in CONDITIONS:
        yield f"when: there is no condition {cause.when}; there are {', '.join(sorted(CONDITIONS))}"
    yield from (f"signatures: there is no {name}" for name in set(cause.signatures) - signatures)
    for name in set(cause.faults) - set(FAULTS):  # a site may have faults of its own
        for meant_fault in get_close_matches(name, FAULTS, 1, cutoff=0.85):
            yield f"faults: there is no {name}; did you mean {meant_fault}?"
    if not all(text.strip() for text in cause.do.values()):
        yield "do: it is empty"
    if "default" not in cause.do and not cause.otherwise:
        yield "do: it needs a default, or the entry an otherwise"
    compiled = [regex.compile(pattern, regex.MULTILINE) for pattern in cause.patterns.values()]
    known = {*FACTS, *(name for pattern in compiled for name in pattern.groupindex)}
    known |= set(CONDITIONS[cause.when].gives) if cause.when in CONDITIONS else set()
    templates = [cause.says, cause.otherwise, *cause.do.values(), *cause.command.values()]
    for name in sorted({name for text in templates for name in fields_in(text)} - known):
        yield f"there is no field {{{name}}}; it has {', '.join(sorted(known))}"
    if any(map(has_a_quoted_field, cause.command.values())):
        yield "command: a field must stand outside quotes, since its value is quoted for you"
    for example in cause.examples if cause.error else ():
        if not any(
            compiled[0].search(example[start:], timeout=limits.PATTERN_SECONDS)
            for start in (0, *(found.end() for found in regex.finditer("\n", example)))
        ):
            yield f"error does not match its example {example!r}"


def in_force(site: Sequence[Cause]) -> list[Cause]:
    return list({**built_in_causes(), **{cause.cause: cause for cause in site}}.values())
