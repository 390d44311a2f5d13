import os
from gpu_forensics.features.launch import Launch
from gpu_forensics.assembly import assemble
from gpu_forensics.attempts import Judged
from gpu_forensics.rules.engine import apply_rules
from gpu_forensics.parsers.catalogue import load_catalogue
from gpu_forensics.parsers.loading import load_evidence
def diagnose(*paths, engine="both"):
    evidence = load_evidence(paths, load_catalogue())
    launches = [Launch(a) for a in evidence.attempts]
    return assemble(evidence.files, [Judged(l, apply_rules(l)) for l in launches])
