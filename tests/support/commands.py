"""Running the command line from tests."""

import json
import logging
import sys

from click.testing import CliRunner

from corpusdb.cli.group import root_command

# For tests that need a process of their own.
CORPUSDB = [sys.executable, "-m", "corpusdb"]


def run_command(*arguments):
    """In this process. A traceback fails the test; `rows()` parses `--format json`."""
    logger = logging.getLogger("corpusdb")
    # pytest's own handlers would otherwise swallow the notices.
    logger.addHandler(logging.lastResort)
    try:
        result = CliRunner().invoke(
            root_command, list(map(str, arguments)), prog_name="corpusdb", catch_exceptions=False
        )
    finally:
        logger.removeHandler(logging.lastResort)
    result.rows = lambda: json.loads(result.stdout)
    return result
