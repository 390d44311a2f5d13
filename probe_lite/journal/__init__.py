"""The file that each process writes."""
