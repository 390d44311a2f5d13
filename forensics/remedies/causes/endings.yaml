# Runs that were stopped, and those whose files do not tell.

- cause: stop.waited_for_gpus
  title: It was stopped while Ray waited for GPUs that the cluster lacks
  faults: [time_limit, cancelled]
  log: 'No available node types can fulfill resource request|required GPUs exceeds the total number of available|Waiting for creating a placement group'
  when: before_any_step
  priority: 2
  kind: fix_config
  says: It was waiting for resources that its Ray cluster did not have.
  do: Ask Ray for no more GPUs than the job was given, by lowering the tensor-parallel size or the GPUs for each node, or allocate more. This shows what Ray has and what is pending.
  command: ray status
  source: https://github.com/vllm-project/vllm/blob/main/vllm/v1/executor/ray_utils.py
  examples:
    - |
      Waiting for creating a placement group of specs for 630 seconds. specs=[{'GPU': 1.0}, {'GPU': 1.0}]
      slurmstepd: error: *** JOB 15 ON node0 CANCELLED AT 2025-03-01T12:01:41 DUE TO TIME LIMIT ***
- cause: stop.time_limit.no_step
  title: The time limit came with no step in the log
  faults: [time_limit]
  when: before_any_step
  kind: fix_config
  do: No step was recognised before the time limit. If it logs none, log steps unbuffered (PYTHONUNBUFFERED=1) to see that it works; then give it a longer limit and save checkpoints.
  source: https://slurm.schedmd.com/sbatch.html
  examples: ["slurmstepd: error: *** JOB 15 ON node0 CANCELLED AT 2025-03-01T12:01:41 DUE TO TIME LIMIT ***"]
- cause: stop.time_limit.unsaved
  title: The time limit came, and the log shows no checkpoint
  faults: [time_limit]
  when: with_no_checkpoint
  priority: -1
  do: Resubmit with a longer time limit; at its pace the remaining steps need {time_left}. The log shows no checkpoint, so resume from one if there is one, and otherwise save them.
  otherwise: Resubmit with a longer time limit. The log shows no checkpoint, so resume from one if there is one, and otherwise save them.
  source: https://slurm.schedmd.com/sbatch.html
- cause: stop.time_limit
  title: The time limit came before the last step
  faults: [time_limit]
  when: with_steps_left
  priority: -2
  do: Resubmit, and resume from the checkpoint at {checkpoint|its last save}. At its pace the remaining steps need a time limit of {time_left}.
  otherwise: Resubmit with a longer time limit, and resume from the checkpoint at {checkpoint|its last save}.
  source: https://slurm.schedmd.com/sbatch.html
- cause: stop.consolidated
  title: An autoscaler evicted a pod to free its node
  faults: [preempted]
  error: 'Evicted pod: (?:Underutilized|Drifted|Expired|Empty)|deleting pod for node scale down'
  says: The cluster's autoscaler chose to remove its node.
  do: 'Resubmit from the last checkpoint, with the pods annotated karpenter.sh/do-not-disrupt: "true", or cluster-autoscaler.kubernetes.io/safe-to-evict: "false".'
  source: https://karpenter.sh/docs/concepts/disruption/
- cause: stop.hangup
  title: Its terminal was closed
  faults: [cancelled]
  signatures: [shell.hangup]
  priority: 1
  kind: fix_config
  do: Start it under tmux or setsid, or through the scheduler. nohup does not protect torchrun, which handles SIGHUP itself.
  source: https://github.com/pytorch/pytorch/blob/main/torch/distributed/elastic/multiprocessing/api.py
- cause: stop.signal
  title: A signal of unknown origin stopped it
  faults: [cancelled]
  when: stopped_by_a_signal
  do: Nothing, if the stop was meant. Otherwise find who sent the signal, such as a person, a wrapper script's timeout or the scheduler.
  source: https://man7.org/linux/man-pages/man7/signal.7.html
  examples: ["W0301 12:16:00.000000 19 api.py:719] Received Signals.SIGTERM death signal, shutting down workers"]

- cause: unknown.lead
  title: An alarming line of no known kind
  priority: -40
  do: Start from the quoted line. Then collect what is listed as missing.
  source: https://docs.pytorch.org/docs/stable/distributed.html
- cause: unknown.peer_log_missing
  title: A peer failed first, and its log is not here
  faults: [unknown]
  when: peer_unheard
  priority: -41
  do: Get the log of {peer|the other host or rank}, which closed its connections first, and diagnose again with it. These lines are only the echoes of its failure.
  source: https://docs.nvidia.com/deeplearning/nccl/user-guide/docs/troubleshooting.html
  examples: ["n1:41:41 [0] misc/socket.cc:50 NCCL WARN socketProgress: Connection closed by remote peer node2<46776>"]
- cause: unknown.running
  title: The job is still running
  faults: [unknown]
  when: still_runs
  priority: -39
  do: Let it run. `gpu-forensics watch` follows it, and gives the verdict if it stalls or ends.
  source: https://slurm.schedmd.com/squeue.html
- cause: unknown.fell_silent
  title: The job fell silent within the last day
  faults: [unknown]
  when: fell_silent_lately
  priority: -41
  do: If the scheduler still lists it, it hangs, so run `gpu-forensics collect --hung -o DIR` on each of its hosts before you cancel it, and diagnose DIR too. If not, ask the scheduler how it ended.
  command: {slurm: "sacct -j {job_id} -o JobID,State,ExitCode,End", pbs: "qstat -fx {job_id}", lsf: "bhist -l -n 0 {job_id}"}
  source: https://slurm.schedmd.com/sacct.html
- cause: unknown.log_stops
  title: The log just stops
  faults: [unknown]
  when: with_no_failure
  priority: -42
  do: Ask the scheduler whether the job still runs, or how it ended. If it has an error file that was not given, diagnose again with that too.
  command: {slurm: "sacct -j {job_id} -o JobID,State,ExitCode,End", pbs: "qstat -fx {job_id}", lsf: "bhist -l -n 0 {job_id}"}
  source: https://slurm.schedmd.com/sacct.html
  examples: ["2025-03-01 12:00:05 step 5/100 | loss 2.0"]
