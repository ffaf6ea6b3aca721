"""Keeps other processes from holding up the gate."""

import os
import stat
import sys
from contextlib import suppress


def drop_unread_output() -> None:
    """A full pipe or a paused terminal would block the next line of the log. Now that line is lost.

    The file is opened anew, since its other users would share the flag.
    """
    for stream in (sys.stdout, sys.stderr):
        number = stream.fileno()
        if stat.S_ISFIFO(os.fstat(number).st_mode) or stream.isatty():
            with suppress(OSError):  # It may belong to another user.
                os.dup2(own := os.open(f"/proc/self/fd/{number}", os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY), number)
                os.close(own)
