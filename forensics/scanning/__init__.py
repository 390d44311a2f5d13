"""The batch scan: from a tree of old logs to a store."""
