"""A verdict in the format that the user chose."""

import json

from gpu_forensics.reports.markdown import render_markdown
from gpu_forensics.reports.text import render_text
from gpu_forensics.verdict import Verdict


def render(verdict: Verdict, layout: str, colour: bool = False) -> str:
    if layout == "json":
        return json.dumps(verdict.to_dict(), indent=2) + "\n"
    return render_markdown(verdict) if layout == "markdown" else render_text(verdict, colour)
