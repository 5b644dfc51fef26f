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
@click.option("--clean", is_flag=True, help="Remove now what the worker would: old drafts, and what crashes left.")
def doctor(deep: bool, clean: bool) -> None:
    """Check the catalog against the storage."""
    _examine(deep=deep)
    if clean:
        from scrydon.tables import scratch
        from scrydon.upkeep import leftovers
        from scrydon.uploads import cleaning

        scratch.sweep()
        cleaning.sweep()
        terminal.show(f"Cleaned up, and removed {counted(leftovers.sweep(), 'leftover')} from the tables' folders.")


def _examine(*, deep: bool) -> None:
    bootstrap.start()
    from scrydon.tables.models import Table
    from scrydon.upkeep.doctor import examine

    refuse(examine(deep=deep))
    terminal.show(f"Catalog and storage agree on {counted(Table.objects.count(), 'table')}.")
