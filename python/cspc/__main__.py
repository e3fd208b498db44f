"""The `cspc` command."""

import os
import signal
import sys
import sysconfig

from ._native import command


def main() -> int:
    # The command has its own answer to Ctrl-C.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    is_module = sys.argv[0].endswith("__main__.py")
    program = os.path.join(sysconfig.get_path("scripts"), "cspc") if is_module else sys.argv[0]
    return command(os.path.abspath(program), ["cspc", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
