#!/bin/bash
# Runs a command, and after a failure requeues the job if the verdict says that it is worth it.
#     sbatch --nodes=8 --ntasks-per-node=8 --gpus-per-node=8 slurm-requeue.sh python train.py
#SBATCH --requeue
#SBATCH --open-mode=append
MAX_RESTARTS=${MAX_RESTARTS:-5}

restarts=${SLURM_RESTART_COUNT:-0}
# The plain id of an array's last task would requeue the whole array.
job=${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID}
job=${job:-$SLURM_JOB_ID}
say() { echo "slurm-requeue: $*"; }
field() { scontrol show job "$job" | sed -n "s/^ *$1=//p" | head -n 1; }

# Slurm requeues by itself after a node failure or a preemption, and those count too.
if ((restarts > MAX_RESTARTS)); then
    say "stopping: the cap of $MAX_RESTARTS is reached"
    exit 1
fi

kept=$PWD/forensics-$job/$restarts
mkdir -p "$kept" || exit
export PYTHONUNBUFFERED=1 TORCH_NCCL_DUMP_ON_TIMEOUT=1
export TORCH_FR_BUFFER_SIZE=2000 TORCH_NCCL_TRACE_BUFFER_SIZE=2000
export TORCH_FR_DUMP_TEMP_FILE=$kept/nccl_trace_rank_ TORCH_NCCL_DEBUG_INFO_TEMP_FILE=$kept/nccl_trace_rank_

srun --label --kill-on-bad-exit "$@" && exit
status=$?

timeout 60 srun --overlap --nodes="$SLURM_NNODES" --ntasks="$SLURM_NNODES" --ntasks-per-node=1 \
    python -m probe_lite.collect -o "$kept" &>/dev/null
mapfile -t logs < <({ field StdOut; field StdErr; } | uniq)
timeout 300 gpu-forensics diagnose "${logs[@]}" "$kept" -o "$kept/verdict.json" || exit "$status"
read -r advice exclude < <(python -c 'import json, sys
restart = json.load(sys.stdin)["restart"]
print(restart["advice"], restart["exclude"] or "")' <"$kept/verdict.json")

if [[ $advice != yes && $advice != elsewhere ]]; then
    say "stopping: see $kept/verdict.json"
elif ((restarts == MAX_RESTARTS)); then
    say "stopping: the cap of $MAX_RESTARTS is reached"
elif [[ $(field JobState) == RUNNING* ]]; then # a requeue would revive a job that was just cancelled
    before=$(squeue --noheader --jobs="$job" --format=%x)
    say "going again${exclude:+ without $exclude}"
    sleep 60 & # until the requeue's signal, with which Slurm marks this run's end in the log
    # Only a waiting job's exclusions can change, so outlive the requeue's signal to set them.
    trap '' TERM
    scontrol requeue "$job" || exit "$status"
    [[ $exclude ]] && scontrol update JobId="$job" ExcNodeList="${before:+$before,}$exclude"
    wait
fi
exit "$status"
