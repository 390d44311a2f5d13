import sys

from probe_lite.collect.command import main

if __name__ == "__main__":
    sys.exit(main())
