"""Following the files of a running job."""
