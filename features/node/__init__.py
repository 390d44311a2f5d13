"""Node evidence, joined to the job: which of it fell on its GPUs, in its time."""
