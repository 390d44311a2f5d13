import html

import pytest
from cases import CASES, files_of
from command import cli
from logs import ECC, OOM_RUN, init, run, steps, traceback, write

from gpu_forensics import diagnose
from gpu_forensics.diagnosis import diagnose_evidence
from gpu_forensics.features.launch import launches_of
from gpu_forensics.models.scorer.weighing import Scorer
from gpu_forensics.models.storage.folder import load_model
from gpu_forensics.reasoning.judging import weigh
from gpu_forensics.reasoning.proposing import propose
from gpu_forensics.rules.known import RULES
from gpu_forensics.training.examples import evidence_from


def snapshot(evidence):
    processes = [
        [*attempt.ranks.values(), *(event.process for event in attempt.events)]
        for attempt in evidence.launches
    ]
    return repr((processes, [a.notes for a in evidence.launches], evidence.node.alarms))


@pytest.mark.parametrize("name", CASES)
def test_judging_leaves_the_evidence_as_it_was(name):
    evidence = evidence_from(files_of(name))
    before = snapshot(evidence)
    first = diagnose_evidence(evidence, load_model(), "both")
    assert snapshot(evidence) == before
    assert diagnose_evidence(evidence, load_model(), "both") == first


@pytest.mark.parametrize("name", list(CASES)[::6])
def test_rules_do_not_depend_on_their_order(name):
    def proposed(rules):
        launch = launches_of(evidence_from(files_of(name)))[-1]
        return sorted(repr(hypothesis) for rule in rules for hypothesis in rule(launch))

    assert proposed(RULES) == proposed(RULES[::-1])


def test_rank_host_and_job_are_each_proposed(tmp_path):
    hypotheses = run(tmp_path, OOM_RUN, explain=True, engine="rules").hypotheses
    blames = {each.blame for each in hypotheses if each.fault == "gpu_oom"}
    assert blames == {"rank", "host", "unclear"}


def test_scores_are_the_sums_of_their_cues(tmp_path):
    verdict = run(tmp_path, OOM_RUN, explain=True)
    assert (verdict.hypotheses[0].fault, verdict.hypotheses[0].blame) == ("gpu_oom", "rank")
    assert sum(each.probability for each in verdict.hypotheses) == pytest.approx(1, abs=0.02)
    for each in verdict.hypotheses:
        assert sum(cue.added for cue in each.cues) == pytest.approx(each.score, abs=0.2)
    assert run(tmp_path, OOM_RUN).hypotheses == []


@pytest.mark.parametrize("layout", ["text", "markdown", "html"])
def test_explain_shows_the_cues(tmp_path, layout):
    write(tmp_path, {"job.log": OOM_RUN})
    flags = [] if layout == "html" else ["--explain"]
    shown = cli("diagnose", tmp_path, "--format", layout, *flags).stdout
    assert "gpu_oom at Rank 5 on node1" in shown
    if layout != "text":  # which gives only the names of an unlikely hypothesis's cues
        assert "an earlier error would have this effect" in shown
    best, *others = run(tmp_path, OOM_RUN, explain=True).hypotheses
    assert all(cue.words in html.unescape(shown) for cue in best.cues)
    names = {cue.name for other in others for cue in other.cues}
    assert "explained_by.cause" in names
    assert all(name in shown.replace("\\", "") for name in names)


def test_decisive_line_cannot_be_outvoted():
    lines = [*init(8), *steps(5), *traceback(ECC, 6), *traceback("KeyError: 'x'", 2)]
    launch = launches_of(evidence_from({"job.log": "\n".join(lines).encode()}))[0]
    hostile = Scorer({"line.strength": 0, "line.plain_exception": 25})
    assert weigh(propose(launch, load_model()), hostile)[0].hypothesis.fault == "gpu_memory"


@pytest.mark.parametrize("name", list(CASES)[::3])
@pytest.mark.parametrize("engine", ["both", "model"])
def test_accusation_has_evidence_and_distinct_reasons(name, engine):
    verdict = diagnose(CASES[name] / "input", engine=engine)
    if verdict.blame in ("rank", "gpu", "host"):
        assert verdict.suspects[0].evidence
    assert all(len(set(s.reasons)) == len(s.reasons) for s in verdict.suspects)
    assert verdict.confidence + sum(a.probability for a in verdict.alternatives) <= 1.03
