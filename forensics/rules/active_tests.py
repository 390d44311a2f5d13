"""Results of nccl-tests and probe_lite.check: the member that all the bad results share."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import median_high

from gpu_forensics.features.launch import Launch
from gpu_forensics.parsers.evidence.traces import Measurement
from gpu_forensics.rules.hypothesis import Hypothesis, Locus, Proof, Symptom, at_host

_SLOW_MATMUL, _SLOW_TRANSFER, _COLLAPSE = 0.8, 0.65, 0.5


def active_tests(launch: Launch, symptom: Symptom) -> Iterator[Hypothesis]:
    seen = symptom.seen
    # A test's own error says more than its results.
    has_error = seen.rule in ("first_failure", "unknown_nccl_error")
    if not has_error and (seen.fault == "none" or not symptom.is_clear):
        yield from map(symptom.caused_by, _from_results(launch, seen))


def _from_results(launch: Launch, seen: Hypothesis) -> Iterator[Hypothesis]:
    results = launch.rows.traces.measurements
    usual = _usual_rates(launch, results)
    computing = [r for r in results if r.test.startswith("matmul")]
    if slow := sorted(
        (r for r in computing if r.rate < _SLOW_MATMUL * usual[r]), key=lambda r: r.rate
    ):
        suspects = [launch.rows.ranks[result.ranks[0]] for result in slow]
        says = f"multiplies matrices at {slow[0].rate / usual[slow[0]]:.0%} of its peers' speed"
        yield Hypothesis(
            "active_tests",
            "slow_compute",
            Locus("rank", tuple(suspects)),
            {"tests.failed": 1, "tests.common_member": 1},
            says,
            (Proof(slow[0].quote, says, suspects[0]),),
            anomaly="slow_compute",
        )
        return
    transfers = [result for result in results if result not in computing]
    bad = [
        r
        for r in transfers
        if r.rate < _SLOW_TRANSFER * usual[r] or r.rate < _COLLAPSE * (r.peak or 0) or not r.rate
    ]
    if bad:
        yield _slow_links(launch, bad, transfers, usual)
    elif seen.fault == "none" and len(transfers) > 1:
        rates = [result.rate for result in transfers]
        detail = (
            f"No one stands out in its {len(rates)} transfer tests, which gave {min(rates):.3g} to "
            f"{max(rates):.3g} GB/s."
        )
        yield replace(seen.with_cues({"tests.passed": 1}), detail=detail)


def _hosts(launch: Launch, result: Measurement) -> frozenset[str]:
    ranks = launch.rows.ranks
    return frozenset(
        result.hosts or filter(None, (ranks[r].host for r in result.ranks if r in ranks))
    )


def _usual_rates(launch: Launch, results: list[Measurement]) -> dict[Measurement, float]:
    """A pair on one host is compared only with other such pairs."""
    alike: defaultdict[object, list[Measurement]] = defaultdict(list)
    for result in results:
        alike[result.test, len(_hosts(launch, result)) > 1].append(result)
    # The upper quartile, since one bad host in four spoils half of the pairs.
    return {
        r: sorted(o.rate for o in own)[3 * len(own) // 4]
        if len(own) > 3
        else median_high(o.rate for o in own)
        for own in alike.values()
        for r in own
    }


def _slow_links(
    launch: Launch,
    bad: list[Measurement],
    tested: list[Measurement],
    usual: dict[Measurement, float],
) -> Hypothesis:
    failed = all(not result.rate for result in bad)
    proofs = [
        Proof(
            r.quote,
            f"{r.test}: {r.rate:.3g} GB/s, against {max(usual[r], r.peak or 0):.3g}"
            if r.rate
            else f"{r.test} failed",
        )
        for r in sorted(bad, key=lambda result: result.rate)[:4]
    ]
    says = (
        f"had {len(bad)} of {len(tested)} transfer tests "
        f"{'fail' if failed else 'run slowly or fail'}"
    )
    leads = Counter(host for result in bad for host in sorted(_hosts(launch, result)))
    found = Hypothesis(
        "active_tests",
        "net_link" if failed else "slow_network",
        Locus("unclear", tuple(launch.host(host) for host, _ in leads.most_common(4))),
        {"tests.failed": 1},
        says,
        tuple(proofs),
        anomaly=None if failed else "slow_network",
    )
    for members in (lambda r: frozenset(r.ranks), lambda r: _hosts(launch, r)):
        sets = {members(result) for result in bad} - {frozenset()}
        tried = Counter(member for own in {members(result) for result in tested} for member in own)
        spoiled = Counter(member for own in sets for member in own)
        guilty = [m for m, n in spoiled.most_common() if n >= max(2, 0.6 * tried[m])]
        # A bad member's partners each fail once; were they bad, they would fail with others too.
        guilty = [m for m in guilty if spoiled[m] == spoiled[guilty[0]]]
        if len(guilty) == 1 and 2 * spoiled[guilty[0]] >= len(sets):
            member = guilty[0]
            return replace(
                found.with_cues({"tests.common_member": 1}),
                locus=Locus("rank", (launch.rows.ranks[member],))
                if isinstance(member, int)
                else at_host(launch, member),
                says=f"is in {spoiled[member]} of {len(sets)} pairings that failed or were slow",
            )
    return found
