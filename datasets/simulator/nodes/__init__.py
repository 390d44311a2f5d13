"""What the nodes and the scheduler's database kept: kernel logs, telemetry and sacct."""
