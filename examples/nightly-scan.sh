#!/bin/bash
# Takes in the day's jobs, and writes the last 7 days as a page and as Prometheus metrics.
# Run it from cron, as an account that can read the logs and is not root:
#     30 2 * * * nightly-scan.sh /shared/logs /var/lib/gpu-forensics /var/lib/prometheus/node-exporter
set -euo pipefail
export PATH=${GPU_FORENSICS_BIN:-/opt/gpu-forensics/bin}:$PATH
usage="usage: nightly-scan.sh LOGS STATE_DIR TEXTFILE_DIR [OPTION FOR SCAN...]"
logs=${1:?$usage} state=${2:?$usage} textfiles=${3:?$usage}
shift 3

mkdir -p "$state"
exec 9>"$state/lock"
flock -n 9 || { echo "nightly-scan.sh: the last scan of $state is still running" >&2; exit 1; }

since=$(date -d '7 days ago' +%F)
sacct -a -D -P -S "$since" -o JobID,JobIDRaw,Account,State,ExitCode,Start,End,NodeList,AllocTRES \
    >"$state/sacct.txt"
sacctmgr -P show event Start="$(date -d '90 days ago' +%F)" >"$state/events.txt"
gpu-forensics scan "$logs" -o "$state/store" --cluster-files "$state/sacct.txt" "$@"

report=(fleet "$state/store" --events "$state/events.txt" --since "$since" --until "$(date +%FT%T)")
gpu-forensics "${report[@]}" -o "$state/fleet.html"
gpu-forensics "${report[@]}" --format prometheus -o "$textfiles/gpu_forensics.prom"
