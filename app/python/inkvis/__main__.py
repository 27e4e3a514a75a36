"""The `inkvis` command, which the package carries ready built."""

import os
import signal
import sys

from inkvis._window import COMMAND


def main() -> None:
    # Python ignores these, and a program that it becomes would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(COMMAND, ["inkvis", *sys.argv[1:]])


if __name__ == "__main__":
    main()
