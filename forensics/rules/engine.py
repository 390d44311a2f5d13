"""Running the rules, and weighing their findings against each other."""

from gpu_forensics.features.launch import Launch
from gpu_forensics.rules import ending, network
from gpu_forensics.rules.disagreement import disagreement
from gpu_forensics.rules.finding import Finding
from gpu_forensics.rules.first_failure import first_failure
from gpu_forensics.rules.hang import hang
from gpu_forensics.rules.hardware import hardware
from gpu_forensics.rules.scheduler import scheduler

_CAUSES = (first_failure, disagreement)
_CONSEQUENCES = (
    network.broken_link,
    network.unreachable,
    network.vanished,
    hang,
    ending.only_echoes,
)
_ENDINGS = (ending.stopped, ending.terminated, ending.finished, ending.cannot_tell)
_EXPLAINS = 0.5


def apply_rules(launch: Launch) -> list[Finding]:
    """Strongest first; never empty."""
    causes = [finding for rule in _CAUSES for finding in rule(launch)]
    consequences = [finding for rule in _CONSEQUENCES for finding in rule(launch)]
    hung = next((finding for finding in consequences if finding.rule == "hang"), None)
    for cause in causes:
        _corroborate(cause, consequences)
    # Any failure makes peers time out and lose connections, so those count only without one.
    explained = max((cause.strength for cause in causes), default=0)
    for finding in consequences:
        if explained >= _EXPLAINS:
            finding.strength = min(finding.strength, 0.5 * explained)
        if finding is not hung:
            explained = max(explained, finding.strength)
    findings = [*causes, *consequences]
    for finding in findings if hung else ():
        is_link = finding.fault == "net_link"
        finding.anomaly = finding.anomaly or ("hang_in_transfer" if is_link else "hang_not_entered")
    findings += (finding for rule in _ENDINGS for finding in rule(launch))
    # Each source sees deeper than those before it.
    for deeper in (scheduler, hardware):
        found = list(deeper(launch, max(findings, key=lambda finding: finding.strength)))
        top = max((finding.strength for finding in found), default=0)
        for finding in findings:
            if found and (deeper is hardware or finding.strength < top):
                finding.strength, finding.decisive = min(finding.strength, 0.5 * top), False
        findings += found
    return sorted(findings, key=lambda finding: -finding.strength)


def _corroborate(cause: Finding, consequences: list[Finding]) -> None:
    """A rank that the others waited for is more surely the cause, however little it said."""
    for finding in consequences:
        if finding.blame not in ("rank", "host") or cause.blame not in ("rank", "host"):
            continue
        suspect = cause.suspects[0]
        if suspect in finding.suspects or (
            suspect.host == finding.suspects[0].host and finding.blame == "host"
        ):
            cause.strength += (1 - cause.strength) * 0.4 * finding.strength
            cause.proofs += finding.proofs[:2]
            cause.chain = finding.chain
            return
