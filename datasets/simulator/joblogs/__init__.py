"""The writer of job logs: what the workers, their launcher and the scheduler printed."""

from .writer import write_job_logs

__all__ = ["write_job_logs"]
