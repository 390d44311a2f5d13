"""The command line. No logic, and no heavy import before a command runs."""
