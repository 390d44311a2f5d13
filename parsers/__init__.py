"""Files to evidence tables, joined to ranks. No verdicts."""
