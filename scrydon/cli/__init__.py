"""The `scrydon` command. A command's module is imported only when it is asked for, which keeps start-up quick."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from ingest import outages
from ingest.problems import Refusal, grouped
from scrydon import process
from scrydon.cli import terminal

COMMANDS = {
    "serve": "serving",
    "worker": "serving",
    "infer": "inspecting",
    "read": "inspecting",
    "load": "loading",
    "export": "tables",
    "query": "querying",
    "tables": "tables",
    "schema": "tables",
    "table": "tables",
    "collect": "collecting",
    "person": "person",
    "governance": "governance",
    "user": "users",
    "backup": "upkeep",
    "restore": "upkeep",
    "doctor": "upkeep",
}


class Commands(click.Group):
    """The group of all commands. It imports each one on demand, and reports refusals without a traceback."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        process.tune()
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the commands' names, in the order in which the help lists them."""
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Import and return the command with this name, or return None if there is none."""
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"scrydon.cli.{COMMANDS[cmd_name]}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command. After a refusal or a fault of the machine, print the reason and exit with 1."""
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            for alike in grouped(refusal.problems):
                terminal.say(f"Error: {terminal.with_flag(*alike)}")
        except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception as error:
            if not (cause := _outside_cause(error)):
                raise
            terminal.say(f"Error: {cause}")
        raise click.exceptions.Exit(1)


def _outside_cause(error: Exception) -> str | None:
    """Return what is wrong with the machine, or None if the error is the program's own."""
    from django.db import OperationalError

    if problem := outages.problem_of(error):
        return str(problem)
    if isinstance(error, OSError):
        return f"{error.strerror or error}" + (f": {error.filename}" if error.filename else ".")
    if isinstance(error, OperationalError):
        return f"The catalog cannot be used: {error}. Check DATABASE_URL, and that the disk has room."
    return None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="scrydon")
def main() -> None:
    """Turn a file into a trusted table."""
