"""The commands `scrydon backup`, `scrydon restore` and `scrydon doctor`."""

import os
from pathlib import Path

import click
import django

from ingest.problems import Refusal, counted, refuse
from scrydon import bootstrap
from scrydon.cli import terminal

folder_argument = click.argument("folder", type=click.Path(file_okay=False, path_type=Path))


@click.command()
@folder_argument
def backup(folder: Path) -> None:
    """Copy everything into a new folder, also while the server runs."""
    bootstrap.start()
    from scrydon.upkeep import backups

    if lost := backups.back_up(folder=folder):
        terminal.say(f"All that is still there was backed up to {folder}.")
        raise Refusal(*lost)
    terminal.show(f"Backed up to {folder}.")
    if os.environ.get("SCRYDON_SECRET_KEY"):
        terminal.say("Note: SCRYDON_SECRET_KEY is not in the backup. Keep it, since a restore needs the same one.")


@click.command()
@folder_argument
def restore(folder: Path) -> None:
    """Fill a new data folder from a backup."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "scrydon.settings"
    django.setup()  # The usual start would make a catalog.
    from scrydon.upkeep import restoring

    contents = restoring.restore(folder=folder)
    terminal.show(f"Restored the backup of {contents.made_at:%Y-%m-%d %H:%M} UTC.")
    _examine(deep=False)


@click.command()
@click.option("--deep", is_flag=True, help="Also read every stored value.")
@click.option("--clean", is_flag=True, help="Do now what the worker would: clear up, and join small parts.")
@click.option(
    "--reclaim",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Take back the tables that another program has written to, and save its work in this folder.",
)
def doctor(deep: bool, clean: bool, reclaim: Path | None) -> None:
    """Check the catalog against the storage."""
    if reclaim:
        _reclaim(reclaim)
    _examine(deep=deep, clean=clean)


def _clean() -> None:
    from scrydon.tables import compacting, scratch
    from scrydon.upkeep import leftovers
    from scrydon.uploads import cleaning

    scratch.sweep()
    cleaning.sweep()
    terminal.show(f"Cleaned up, and removed {counted(leftovers.sweep(), 'leftover')} from the tables' folders.")
    if compacted := compacting.compact_all():
        terminal.show(f"Joined the small parts of {counted(compacted, 'table')}.")


def _reclaim(folder: Path) -> None:
    bootstrap.start()
    from scrydon.jobs import storage
    from scrydon.upkeep import reclaiming

    storage.require_own()
    for done in reclaiming.reclaim_all(folder):
        terminal.show(f"{done.table} takes changes again, and is now in {done.table.location}.")
        terminal.show(f"The Delta table as the other program left it is in {done.copy}, with no masks.")
        if done.new_files:
            terminal.show("It added or changed the rows in these files. Load those that the table should have:")
        for path in done.new_files:
            terminal.show(f"  {path}")


def _examine(*, deep: bool, clean: bool = False) -> None:
    """Say what is wrong. One table's trouble does not hold up the clean-up, but a damaged catalog does."""
    bootstrap.start()
    from scrydon.tables.models import Table
    from scrydon.upkeep.doctor import CATALOG_DAMAGED, examine

    if not (problems := list(examine(deep=deep))):
        terminal.show(f"Catalog and storage agree on {counted(Table.objects.count(), 'table')}.")
    if clean and CATALOG_DAMAGED not in problems:
        _clean()
    refuse(problems)
