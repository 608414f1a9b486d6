"""The `corpusdb` command, and how errors become messages and exit statuses."""

import sys
from typing import Any

import click

from corpusdb.cli.options import build_click_parameter, build_help_text
from corpusdb.commands.frontend_options import list_options
from corpusdb.commands.option_names import format_for_terminal, use_option_style
from corpusdb.commands.registry import COMMAND_NAMES, get_command
from corpusdb.errors import CorpusError, UsageError, mask_passwords
from corpusdb.periods import looks_like_period

_INTERRUPTED_STATUS = 130


class DeclaredCommand(click.Command):
    def __init__(self, name: str) -> None:
        self._command = command = get_command(name)
        parameters = [build_click_parameter(command, option) for option in list_options(command)]
        super().__init__(name, params=parameters, help=build_help_text(command))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`--period 1930s 1940s` means `--period 1930s --period 1940s`, where that is allowed."""
        repeatable = {
            option.opts[0]
            for option in self.params
            if option.multiple and option.metavar == "PERIOD"
        }
        expanded: list[str] = []
        for word in args:
            if len(expanded) > 1 and expanded[-2] in repeatable and looks_like_period(word):
                expanded.append(expanded[-2])
            expanded.append(word)
        return super().parse_args(ctx, expanded)

    def invoke(self, ctx: click.Context) -> None:
        try:
            from corpusdb.dispatch import execute_command

            with use_option_style(format_for_terminal):
                _, succeeded = execute_command(self._command, ctx.params, sys.stdout)
        except UsageError as error:
            raise click.UsageError(str(error), ctx) from error
        except BrokenPipeError:
            raise  # click exits silently, as `| head` expects
        except (CorpusError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException("Out of memory. Nothing unfinished was stored.") from error
        except KeyboardInterrupt:
            click.echo(
                "Interrupted. Nothing unfinished was stored; run it again to resume.", err=True
            )
            sys.exit(_INTERRUPTED_STATUS)
        if not succeeded:
            sys.exit(1)


class CommandGroup(click.Group):
    """Imports only the declaration of the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMAND_NAMES

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMAND_NAMES:
            # click suggests similar names from `commands`.
            self.commands = {name: DeclaredCommand(name) for name in COMMAND_NAMES}
            return None
        return DeclaredCommand(cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] == ["help"]:
            args = [*args[1:2], "--help"]
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            hint = "Options go after the command: corpusdb info --db laws.db"
            raise click.UsageError(f"{error.message} {hint}", ctx) from error

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Reads only docstrings: building every command's options would slow `--help`."""
        rows = [
            (name, get_command(name).documentation[""].partition("\n")[0]) for name in COMMAND_NAMES
        ]
        with formatter.section("Commands"):
            formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.ClickException as error:
            error.message = mask_passwords(error.message)  # type: ignore[misc]
            raise


@click.group(
    cls=CommandGroup, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(package_name="corpusdb")
def root_command() -> None:
    """Study how a language changes: dated texts in SQLite or PostgreSQL, analyses in tables.

    \b
    To get started:
      corpusdb demo
      corpusdb ingest texts/ --corpus laws --language tr
      corpusdb freq belge vesika --unit stem
    """
