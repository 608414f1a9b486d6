"""The command line, generated from the commands' declarations."""

import ctypes
import gc
import io
import sys
from contextlib import suppress

from corpusdb.cli.group import root_command

_M_ARENA_MAX = -8


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    # Libraries make a million objects that never die. Searching them for garbage, while they
    # load and again at exit, would take a quarter of a short command's time.
    gc.set_threshold(200_000, 20, 100)
    # An ingest's writer takes the GIL back after every statement, and by default waits 5 ms for it.
    sys.setswitchinterval(0.001)
    # With glibc's default of a heap per thread, an ingest holds a quarter more memory.
    with suppress(OSError):
        ctypes.CDLL("libc.so.6").mallopt(_M_ARENA_MAX, 1)
    try:
        root_command(prog_name="corpusdb")
    finally:
        gc.freeze()
