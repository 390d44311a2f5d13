import shutil

from cases import CASES
from logs import OOM_RUN, answer, run, write

from gpu_forensics.training.saving import save_model
from gpu_forensics.training.shipped import build

SOURCE = 'WARN("NET/IB : no answer from queue pair %d after %s", qp, why);\n'


def test_freshly_built_model_loads_and_works(tmp_path):
    corpus = write(tmp_path / "corpus", {"upstream/owner+lib/net.cc": SOURCE})
    write(corpus, {"pool/owner+site/job.log": OOM_RUN})
    for name in list(CASES)[::4]:  # in place of real jobs, each from a repository of its own
        shutil.copytree(CASES[name], corpus / "development" / name / "job")
    built = build(corpus, [], {"boosters": 42, "scorer": 14, "held_out": 10})
    save_model(built.model, tmp_path / "model")
    verdict = run(tmp_path / "run", OOM_RUN, model=tmp_path / "model")
    assert answer(verdict) == ("gpu_oom", "rank", 5)
    figures = built.figures["real, out of fold"]
    assert figures["jobs"] >= figures["recalled"] >= figures["right"] > figures["jobs"] / 2
