# Alerts on the metrics of `gpu-forensics fleet --format prometheus`. List it under rule_files.
groups:
  - name: gpu-forensics
    rules:
      - alert: GpuForensicsReportIsStale
        expr: >-
          time() - gpu_forensics_report_timestamp_seconds > 36 * 3600
          or absent(gpu_forensics_report_timestamp_seconds)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The nightly scan has not reported, so the other alerts cannot be trusted.
      - alert: GpuIsDead
        expr: gpu_forensics_dead_gpu unless on (instance, host) gpu_forensics_out_of_service
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.host }} lost a GPU, and is not known to be drained."
      - alert: HostKeepsFailingJobs
        expr: gpu_forensics_repeat_offender unless on (instance, host) gpu_forensics_out_of_service
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} fails more jobs than expected. Test it."
      - alert: RepairDidNotHold
        expr: gpu_forensics_failed_repair
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} failed again within 7 days of its return."
      - alert: SwitchKeepsFailingJobs
        expr: gpu_forensics_recurring_switch
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.switch }} was behind two incidents or more."
      - alert: NewFailureIsSpreading
        expr: gpu_forensics_cause_failures >= 5 and gpu_forensics_cause_is_new == 1
        labels: {severity: warning}
        annotations:
          summary: "A new {{ $labels.fault }} failure has ended {{ $value }} runs."
      - alert: CrashLoopsWasteGpus
        expr: gpu_forensics_goodput_lost_ratio{loss="crash_loops"} > 0.05
        labels: {severity: info}
        annotations:
          summary: "Crash loops took {{ $value | humanizePercentage }} of the GPU time."
