"""Processes that tests may kill. They are forked, since importing again would take seconds."""

import io
import logging
import multiprocessing
import os
import signal
import sys
import tempfile
import traceback

from corpusdb.cli.group import root_command

_TIMEOUT_SECONDS = 120


class Child:
    """Runs `function` in a new process. The parent must not hold the child's SQLite file open."""

    def __init__(self, function):
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = multiprocessing.get_context("fork").Process(
            target=self._run_in_child, args=[function]
        )
        self.process.start()

    def wait_for_exit(self):
        """Wait for the exit. Set `status`, and `output` to the text of stdout and stderr."""
        if self._output.closed:
            return self
        self.process.join(_TIMEOUT_SECONDS)
        self.status = self.process.exitcode
        self.process.kill()
        with self._output:
            self._output.seek(0)
            self.output = self._output.read().decode()
        assert self.status is not None, f"the process hangs:\n{self.output}"
        return self

    def assert_success(self):
        assert self.wait_for_exit().status == 0, self.output
        return self

    def _run_in_child(self, function):
        # A shell's background jobs ignore Ctrl-C.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        # Undo pytest's capturing.
        logging.getLogger().handlers.clear()
        sys.unraisablehook = sys.__unraisablehook__
        sys.stdout = sys.stderr = io.TextIOWrapper(self._output.raw, "utf-8", write_through=True)
        status = 0
        try:
            function()
        except SystemExit as exit_request:
            status = exit_request.code or 0
        except BaseException:
            traceback.print_exc()
            status = 99
        os._exit(status)


def start_command(*arguments, before=lambda: None):
    """Start the corpusdb command `arguments` in a Child, which first calls `before`."""

    def run():
        before()
        root_command(list(map(str, arguments)), prog_name="corpusdb")

    return Child(run)
