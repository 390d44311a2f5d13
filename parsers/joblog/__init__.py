"""The two-tier scan of text logs: whole blocks in NumPy, Python only on the few lines that matter."""
