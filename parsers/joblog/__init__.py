"""The two-tier scan of text logs: blocks in NumPy, Python only on the lines that matter."""
