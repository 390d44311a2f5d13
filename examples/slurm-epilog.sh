#!/bin/bash
# Slurm's Epilog: saves each node's state, and leaves LOG.verdict.txt beside the job's log.
# Root touches only BIN, EVIDENCE and ERRORS. Let no one else write to them or to their parents.
BIN=${GPU_FORENSICS_BIN:-/opt/gpu-forensics/bin}     # of the virtual environment that holds the tool
EVIDENCE=${GPU_FORENSICS_EVIDENCE:-/shared/evidence} # one folder that all nodes share
ERRORS=${GPU_FORENSICS_ERRORS:-/var/log/gpu-forensics-epilog.log}
LIMIT=${GPU_FORENSICS_LIMIT:-60}  # seconds; keep it under PrologEpilogTimeout
SETTLE=${GPU_FORENSICS_SETTLE:-8} # seconds for the other nodes to collect, and sacct to catch up
export PATH=$BIN:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

as_root() {
    local folder=$EVIDENCE/${SLURM_JOB_ID:?}
    umask 022
    install -d -m 750 -g "${SLURM_JOB_GID:?}" "$folder" || return
    python -I -m probe_lite.collect -o "$folder" --timeout 5 >/dev/null

    # The first node to get here diagnoses, so it does not matter which nodes have died.
    umask 077
    exec 9>"$folder.lock" && flock -n 9 || return 0
    sleep "$SETTLE"
    # The owner's process gets none of root's variables or open files.
    env -i PATH="$PATH" LANG=C.UTF-8 ${SLURM_CONF:+"SLURM_CONF=$SLURM_CONF"} \
        setpriv --reuid="${SLURM_JOB_UID:?}" --regid="$SLURM_JOB_GID" --init-groups --no-new-privs \
        bash -c "$(declare -f as_owner); as_owner \"\$@\"" - "$SLURM_JOB_ID" "$folder" \
        9>&- &>/dev/null || echo "job $SLURM_JOB_ID: no verdict; see LOG.verdict.err"
}

# The user chooses the log's path, so only the user's own rights may follow it.
# shellcheck disable=SC2317 # called through declare -f
as_owner() {
    local job=$1 folder=$2 record out err
    record=$(scontrol show job "$job") || return
    out=$(sed -n 's/^ *StdOut=//p' <<<"$record" | head -n 1)
    err=$(sed -n 's/^ *StdErr=//p' <<<"$record" | head -n 1)
    [[ $out == /* && -f $out ]] || return 0 # an interactive job has no log
    local inputs=("$out" "$folder")
    [[ $err == /* && -f $err && $err != "$out" ]] && inputs+=("$err")
    sacct -D -P -j "$job" -o JobID,JobIDRaw,State,ExitCode,Start,End,NodeList,AllocTRES |
        gpu-forensics diagnose "${inputs[@]}" - -o "$out.verdict.txt" 2>"$out.verdict.err" &&
        rm -f "$out.verdict.err" && chmod --reference="$out" "$out.verdict.txt"
}

if [[ $1 == --work ]]; then
    cd / && as_root
else
    # KILL ends timeout itself too, so it does not wait for a process stuck in a dead file system.
    [[ -w $ERRORS || -w ${ERRORS%/*} ]] || ERRORS=/dev/null
    timeout --signal=KILL "$LIMIT" bash "$0" --work </dev/null &>>"$ERRORS"
fi
exit 0 # anything else drains the node
