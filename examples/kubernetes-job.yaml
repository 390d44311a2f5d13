# UNTRIED ON A CLUSTER: a test parses this file and runs its scripts, and that is all.
# The image needs bash and gpu-forensics, and the claim must outlive the pods.
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  backoffLimit: 5 # the cap on restarts
  podFailurePolicy:
    rules:
      - action: Ignore # a preemption or a drain does not count
        onPodConditions: [{type: DisruptionTarget}]
      - action: FailJob # the verdict says that another try is no use
        onExitCodes: {containerName: train, operator: In, values: [42]}
  template:
    spec:
      restartPolicy: Never
      volumes: [{name: logs, persistentVolumeClaim: {claimName: training-logs}}]
      containers:
        - name: train
          image: registry.example/train:latest
          resources: {limits: {nvidia.com/gpu: 8}}
          volumeMounts: [{name: logs, mountPath: /logs}]
          env:
            - {name: RUN, value: /logs/jobs/train} # a folder for each job
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          args: [torchrun, --nproc-per-node=8, --tee=3, train.py]
          command:
            - bash
            - -c
            - |
              kept=$RUN/$POD_NAME
              mkdir -p "$kept" || exit
              export PYTHONUNBUFFERED=1 TORCH_NCCL_DUMP_ON_TIMEOUT=1
              export TORCH_FR_BUFFER_SIZE=2000 TORCH_NCCL_TRACE_BUFFER_SIZE=2000
              export TORCH_FR_DUMP_TEMP_FILE=$kept/nccl_trace_rank_
              export TORCH_NCCL_DEBUG_INFO_TEMP_FILE=$TORCH_FR_DUMP_TEMP_FILE

              # Every pod appends to one log, so that a crash loop shows.
              exec 3> >(tee -a "$RUN/train.log")
              copier=$!
              "$@" >&3 2>&1 &
              job=$!
              exec 3>&-
              trap 'kill "$job"; wait "$job"; exit 143' TERM
              wait "$job"
              status=$?
              timeout 10 tail --pid="$copier" --sleep-interval=0.1 -f /dev/null
              ((status == 0)) && exit

              python -m probe_lite.collect -o "$kept"
              gpu-forensics diagnose "$RUN/train.log" "$kept" -o "$kept/verdict.json" || exit 42
              python -c 'import json, sys
              restart = json.load(sys.stdin)["restart"]
              print("Restart: {advice}. {reason}".format(**restart))
              sys.exit(restart["advice"] == "no")' <"$kept/verdict.json" || exit 42
              exit 1
            - train
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly-scan
spec:
  schedule: 30 2 * * *
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      template:
        spec:
          restartPolicy: Never
          volumes: [{name: logs, persistentVolumeClaim: {claimName: training-logs}}]
          containers:
            - name: scan
              image: registry.example/train:latest
              volumeMounts: [{name: logs, mountPath: /logs}]
              env: [{name: LOGS, value: /logs}]
              command:
                - bash
                - -ec
                - |
                  mkdir -p "$LOGS/reports"
                  gpu-forensics scan "$LOGS/jobs" --pattern '/{job}/**' -o "$LOGS/store"
                  gpu-forensics fleet "$LOGS/store" -o "$LOGS/reports/fleet.html"
                  gpu-forensics fleet "$LOGS/store" -o "$LOGS/reports/gpu_forensics.prom"
