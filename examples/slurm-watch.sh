#!/bin/bash
# Runs a command, and ends it at a stall, without waiting for a collective's timeout.
#     sbatch slurm-watch.sh torchrun --nproc-per-node=8 -m probe_lite train.py
#SBATCH --open-mode=append
log=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *StdOut=//p' | head -n 1)
kept=$PWD/forensics-$SLURM_JOB_ID/${SLURM_RESTART_COUNT:-0}
export PYTHONUNBUFFERED=1 PROBE_LITE_OUT=$kept/probe VERDICT=$kept/stall.json
mkdir -p "$PROBE_LITE_OUT" || exit

srun --label --kill-on-bad-exit "$@" 2>&1 &
job=$!
# The watch writes to a file of its own, since it reads the job's log.
gpu-forensics watch "$log" "$PROBE_LITE_OUT" --exit-on-stall \
    --exec "cat >\"\$VERDICT\"; kill $job" &>"$kept/watch.txt" &
watch=$!

wait "$job"
status=$?
[[ -e $VERDICT ]] || kill "$watch" 2>/dev/null
wait "$watch"
[[ -e $VERDICT ]] && echo "slurm-watch: the verdict is in $VERDICT"
exit "$status"
