"""The terminal report. Its first five lines say who, what, why and what to do."""

from gpu_forensics.parsers.evidence.faults import family_of
from gpu_forensics.reports.plain import (
    change_lines,
    cue_line,
    fault_and_cause,
    frame_line,
    hypothesis_line,
    input_lines,
    launch_lines,
    note_of,
    other_job_lines,
    own_line,
    place,
    printable,
    quoted,
    restart_line,
    suspect_name,
    traceback_lines,
)
from gpu_forensics.verdict import Action, Citation, Explanation, Verdict

_COLOURS = {"failed": "1;31", "degraded": "1;33", "healthy": "1;32"}
_LISTED_SUSPECTS = 5
_CITED_CHARS = 120
_NEGLIGIBLE = 0.005


def render_text(verdict: Verdict, colour: bool = False) -> str:
    status = f"{verdict.outcome.upper()}  {fault_and_cause(verdict)}"
    status += f"  confidence {verdict.confidence:.2f}"
    if verdict.state in ("running", "stalled"):
        status += f"  ({verdict.state})"
    if colour:
        status = f"\x1b[{_COLOURS.get(verdict.outcome, '1')}m{status}\x1b[0m"
    why = _cite(verdict.evidence[0]) if verdict.evidence else "no line in these files shows a fault"
    lines = [*verdict.summary.split("\n"), f"Do:  {_act(verdict.actions[0])}", f"Why: {why}"]
    if family_of(verdict.fault) == "hang":  # a victim's timeout proves little without the silence
        lines += (f"     {each.note}" for each in verdict.evidence[1:2] if not each.text)
    lines += [f"At:  {frame_line(frame)}"] if (frame := own_line(verdict)) else []
    lines += (f"Also: {_act(action)}" for action in verdict.actions[1:])
    lines += [f"Restart: {restart}"] if (restart := restart_line(verdict)) else []
    sections = {
        "Changed since the baseline": change_lines(verdict),
        "Traceback": traceback_lines(verdict),
        "Evidence": [line for citation in verdict.evidence for line in _with_note(citation)],
        "Unexplained": list(map(_cite, verdict.unexplained)),
        "Wait chain": verdict.wait_chain,
        "Leads" if verdict.blame == "unclear" else "Suspects": _suspects(verdict),
        "Could instead be": [f"{a.fault} ({a.probability:.2f})" for a in verdict.alternatives],
        "Hypotheses": [line for each in verdict.hypotheses for line in _explained(each)],
        "Launches": launch_lines(verdict),
        "Other jobs": other_job_lines(verdict),
        "Notes": verdict.notes,
        "Missing": verdict.missing,
        "Inputs": input_lines(verdict),
    }
    for title, body in sections.items():
        if body:
            lines += ["", title, *(f"  {line}" for line in body)]
    return "\n".join([status, *map(printable, lines)]) + "\n"


def _act(action: Action) -> str:
    return f"{action.text}    {action.command}" if action.command else action.text


def _cite(citation: Citation) -> str:
    return f"{place(citation)}  {quoted(citation) or citation.note}"


def _with_note(citation: Citation) -> list[str]:
    return [
        f"{place(citation)}  {note_of(citation)}",
        *([f"    {quoted(citation)}"] if citation.text else []),
    ]


def _explained(hypothesis: Explanation) -> list[str]:
    cited = [_cite(hypothesis.evidence)[:_CITED_CHARS]] if hypothesis.evidence else []
    details = [*cited, *map(cue_line, hypothesis.cues)]
    if hypothesis.probability < _NEGLIGIBLE:  # there may be dozens
        sums = ", ".join(f"{cue.name} {cue.added:+.1f}" for cue in hypothesis.cues)
        details = [sums] if sums else []
    return [hypothesis_line(hypothesis), *(f"    {line}" for line in details)]


def _suspects(verdict: Verdict) -> list[str]:
    lines = []
    for suspect in verdict.suspects[:_LISTED_SUSPECTS]:
        lines.append(f"{suspect.score:.2f}  {suspect_name(suspect)}  {suspect.fault}")
        if suspect.reasons:
            lines.append(f"      {'; '.join(suspect.reasons)}")
    return lines
