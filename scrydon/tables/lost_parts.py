"""What to say of a table whose parts are gone from the storage, as after another program's VACUUM."""

from ingest.problems import Problem, Refusal, counted
from scrydon.tables import snapshots
from scrydon.tables.models import Table


def require_all_parts(table: Table, consequence: str) -> None:
    """Raise a Refusal that begins with the `consequence` and gives the ways out, if any version has lost a part."""
    files = dict.fromkeys(part.file for _, patch in snapshots.all_patches(table) for part in patch.new_parts)
    if not (lost := [file for file in files if not (table.location / file).exists()]):
        return
    message = f"{consequence}, because {table} has lost {counted(len(lost), 'file')} from its storage."
    if {part.file for part in table.current.snapshot.parts}.isdisjoint(lost):
        otherwise = "Only earlier versions need them, so a purge of the table's history also mends it."
    else:
        otherwise = "If another program deleted them, you can instead export the rows with it, load them as a new table"
        otherwise += " and purge this one."
    fix = f"`scrydon doctor` names them. Put them back from a backup. {otherwise}"
    raise Refusal(Problem("file-missing", message, fix))
