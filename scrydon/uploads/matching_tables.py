"""The tables that a file may belong to: those that share its columns, or whose last file was named like it."""

import calendar
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from django.db.models import OuterRef, QuerySet, Subquery

from ingest.blocks import Field
from ingest.exports.bad_rows import REASON
from ingest.problems import Refusal
from ingest.recipe import Recipe
from ingest.recipe.sources import InputFiles
from scrydon.accounts.models import Role, Team, User
from scrydon.governance import ColumnVisibility
from scrydon.governance.levels import PUBLIC
from scrydon.tables import loading
from scrydon.tables.models import Listing, Receipt, Table
from scrydon.uploads.models import Draft

MOST_OFFERED = 5
SHARE_OF_COLUMNS = 0.5
"""A file is like a table if more than this share of their columns is common to both."""
MONTHS = {name.casefold() for name in (*calendar.month_name, *calendar.month_abbr, "Sept")}


def by_file_name(actor: User, team: Team, file_name: str) -> list[Table]:
    """Return the tables whose last file was named like this one but for its date or number, the latest first.

    `sales-march-2025.csv` finds the table that was last loaded from `sales-feb-2025.csv`.
    """
    last = _from_senders(OuterRef("pk")).values("file_name")[:1]
    tables, wanted = team.tables.writable_by(actor), _words(file_name)
    named = tables.annotate(last=Subquery(last)).order_by("-loaded_at").values_list("pk", "last")
    return [tables.get(pk=pk) for pk in [pk for pk, name in named if name and _words(name) == wanted][:MOST_OFFERED]]


def by_columns(actor: User, team: Team, fields: Sequence[Field]) -> list[Table]:
    """Return the tables that share most of their columns with the file, and it with them, the closest first.

    A file of `id, city, pay` finds a table of `id, city, email`, but not one that has only `id` in common.
    """
    wanted = {field.header.casefold() for field in fields if field.key != REASON}
    listings = Listing.objects.filter(table__in=team.tables.writable_by(actor), role=team.role_of(actor) or Role.OWNER)
    shared = sorted(
        (-count, len(names), table_id)
        for table_id, names in listings.values_list("table", "names")
        if _is_most(count := len(wanted.intersection(names.split("\n"))), len(wanted))
    )
    visibility = ColumnVisibility.of(actor, team)
    tables = [(-count, Table.objects.get(id=pk)) for count, _, pk in shared[:MOST_OFFERED]]
    return [
        table for count, table in tables if _is_most(count, len(visibility.columns(table.schema.included, table.level)))
    ]


def offered(draft: Draft, fields: Sequence[Field]) -> list[Table]:
    """Return the tables to offer. Some share the file's columns only under their own settings, such as a sheet."""
    found = by_columns(draft.uploader, draft.team, fields)
    for table in by_file_name(draft.uploader, draft.team, draft.load.file_name):
        if table not in found and table.remembered_settings:
            _, names = _matched_names(draft, InputFiles(draft.input_files), table)
            found = [table, *found] if _is_most(len(list(filter(None, names))), len(names)) else found
    return found


def usual_mode(table: Table | None) -> str:
    """Return the mode to begin with. It is never replace, however the last file went in, since that removes rows."""
    return "upsert" if table and table.schema.primary_key and _last_mode(table) == "upsert" else "append"


def auto_select_table(draft: Draft, files: InputFiles) -> Recipe | None:
    """Send a draft that nobody has seen to its table, if there is no doubt which that is, and return its recipe.

    Until the first preview, `similar_tables` holds the tables that `by_file_name` gave when the upload began.
    """
    if draft.revision or draft.preview or draft.table or not draft.similar_tables:
        return None
    fitting = []
    for table in Table.objects.writable_by(draft.uploader).filter(pk__in=draft.similar_tables):
        recipe, names = _matched_names(draft, files, table)
        if names and None not in names and {column.name for column in table.schema.included} <= set(names):
            fitting.append((table, recipe))
    # One click must neither publish a file, nor add a full copy to rows that it was meant to replace.
    if len(fitting) != 1 or (table := fitting[0][0]).level == PUBLIC or _last_mode(table) == "replace":
        return None
    draft.load = chosen = replace(draft.load, mode=usual_mode(table))
    is_first = Draft.objects.filter(pk=draft.pk, revision=0).update(table=table, load_json=draft.load_json, revision=1)
    draft.refresh_from_db()  # An edit may have come first.
    return fitting[0][1] if is_first and draft.load == chosen else None


def _is_most(shared: int, total: int) -> bool:
    return shared > SHARE_OF_COLUMNS * total


def _words(file_name: str) -> list[str]:
    """Return the words of a file's name without numbers and months: `sales` and `csv` for `sales-feb-2025.csv`."""
    return [word for word in re.findall(r"[^\W\d_]+", file_name.casefold()) if word not in MONTHS]


def _from_senders(table: Table | OuterRef) -> QuerySet[Receipt]:
    """Return a table's receipts, the latest first, without those of its own bad rows and exports.

    Those say nothing of what the next file is called, or of how it should go in.
    """
    receipts = Receipt.objects.filter(version__table=table, mends=None, is_download_of_bad_rows=False, is_export=False)
    return receipts.order_by("-version__number")


def _last_mode(table: Table) -> str | None:
    return _from_senders(table).values_list("mode", flat=True).first()


def _matched_names(draft: Draft, files: InputFiles, table: Table) -> tuple[Recipe | None, list[str | None]]:
    """Return the file's recipe for a table, and for each of its columns the table's, unless that is withheld."""
    with suppress(Refusal):
        recipe = loading.recipe_for(files, table, draft.load)
        withheld = ColumnVisibility.of(draft.uploader, draft.team).withheld(table.schema.included, table.level)
        names = {column.key: column.name for column in table.schema.columns if column.name not in withheld}
        return recipe, [names.get(spec.table_key) for spec in recipe.columns if spec.is_in_file]
    return None, []
