"""The `pliant` program, also as `python -m pliant`."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the program on this process's arguments, and returns its exit status."""
    # Python would put Ctrl-C off until the program had returned, and then print a traceback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_program(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
