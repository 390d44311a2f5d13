"""A verdict together with what it was drawn from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from gpu_forensics.parsers.evidence.rows import Evidence
from gpu_forensics.parsers.surroundings import Surroundings
from gpu_forensics.reasoning.judging import Judged
from gpu_forensics.reports.redaction import Redactor, redacted, texts_in
from gpu_forensics.verdict import Verdict


@dataclass
class Case:
    verdict: Verdict
    judged: Judged  # the launch that the verdict is about
    evidence: Evidence
    surroundings: Surroundings = field(default_factory=dict)

    def as_told(self, redact: bool) -> tuple[Verdict, Callable[[str], str]]:
        """The verdict, and what to pass any further text through so that it agrees."""
        if not redact:
            return self.verdict, str
        data = self.verdict.to_dict()
        redactor = Redactor(
            [*texts_in(data), *self._lines()],
            (f.name for f in self.evidence.files),
            self.verdict.job.hosts,
        )
        return Verdict.model_validate(redacted(data, redactor)), redactor

    def _lines(self) -> Iterator[str]:
        for launch in self.evidence.launches:
            yield from (row.text for row in (*launch.rare_lines, *launch.last_lines))
            yield from (
                f"{e.wording or e.text} {e.where}"
                for e in launch.events
                if e.signature.role != "fact"
            )
            yield from (f"account={record.account}" for record in launch.records)
            yield from (f"user={record.user}" for record in launch.records)
        yield from (text for lines in self.surroundings.values() for text in lines.values())
