"""Bounds that keep a hostile or runaway file from costing the verdict."""

LINE_BYTES = 8 << 20
ARCHIVE_DEPTH = 3
EXPANSION_RATIO = 1000
EXPANSION_ALLOWANCE = 256 << 20  # small files may expand by any ratio up to this size
FILES = 1_000_000
WORLD_SIZE = 1 << 20
HOSTS_IN_RANGE = 200_000
WHOLE_FILE_BYTES = 2 << 30  # for formats that cannot be streamed
PATTERN_SECONDS = 0.5
PICKLE_SECONDS = 2  # of CPU, and one more for each MiB
PICKLE_MEBIBYTES = 512  # and 64 more for each MiB
YAML_BYTES = 8 << 20
YAML_DEPTH = 64
