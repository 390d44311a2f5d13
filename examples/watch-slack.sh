#!/bin/sh
# Tell a Slack channel when a job stalls, slows or ends. The job is left alone.
#
#   watch-slack.sh slurm-881.out probe/
#
# The file holds the channel's incoming-webhook URL. It is a secret, so it stays out of `ps`.
set -eu
GPU_FORENSICS_WEBHOOK=$(cat "${WEBHOOK_FILE:-$HOME/.config/gpu-forensics/webhook}")
export GPU_FORENSICS_WEBHOOK
exec gpu-forensics watch --redact "$@"
