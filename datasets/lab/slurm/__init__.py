"""Real jobs on a real four-node Slurm, with injected faults and known answers.

`scenarios` says what is submitted and what befalls it, `train` is the job, `isolation` gives the
lab namespaces of its own, `cluster` runs the daemons in them, `job` submits and follows one job,
`case` writes its folder, and `runner` puts them together. `recipes` tries the files in examples/
on the `wired_site` that has them installed.
"""
