import sys

from probe_lite.check.command import main

if __name__ == "__main__":
    sys.exit(main())
