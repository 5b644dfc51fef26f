"""The flags that say how to read a file, one for each setting."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ingest.input_file import InputFile
from ingest.options import SETTINGS, Options, Setting, from_typed
from scrydon.cli.terminal import flag

Command = Callable[..., None]


def reading_options(command: Command) -> Command:
    """Add FILE... and the flags; the command gets `files`, `options` and `bad_rows`."""

    @wraps(command)
    def with_options(files: tuple[Path, ...], **given: Any) -> None:
        options = Options(**{name: given.pop(name) for name in SETTINGS})
        command(files=[InputFile.at(path) for path in files], options=options, **given)

    decorated: Command = with_options
    for name, setting in reversed(SETTINGS.items()):
        decorated = _option(name, setting)(decorated)
    bad_rows = click.option(
        "--bad-rows",
        type=click.Choice(["fail", "skip"]),
        default="fail",
        show_default=True,
        help="Stop if any row is bad, or go on with the good ones.",
    )
    files = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
    return files(bad_rows(decorated))


def _option(name: str, setting: Setting) -> Callable[[Command], Command]:
    explanation = f"{setting.label}. {setting.help}"
    if setting.kind == "switch":
        return click.option(f"{flag(name)}/--no{flag(name)[1:]}", name, default=None, help=explanation)
    kinds = {"number": click.IntRange(min=0), "characters": from_typed}
    is_repeatable = setting.kind in ("list", "names")
    return click.option(
        flag(name),
        name,
        type=click.Choice(setting.choices, case_sensitive=False) if setting.choices else kinds.get(setting.kind, str),
        metavar="TEXT" if setting.kind == "characters" else None,
        multiple=is_repeatable,
        help=explanation + (" Repeatable." if is_repeatable else ""),
    )
