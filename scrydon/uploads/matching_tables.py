"""Finding the existing tables that a draft's file may belong to, and sending it to one if there is no doubt.

The file's name and headers give the candidates. Its values are then compared with theirs.
"""

import calendar
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from uuid import UUID

import msgspec
from django.db.models import Case, F, Q, Value, When, Window
from django.db.models.functions import RowNumber

from ingest.blocks import Field
from ingest.exports.bad_rows import REASON
from ingest.mapping.belonging import belongs
from ingest.mapping.samples import sample_columns
from ingest.names import fold, short_hash
from ingest.problems import Refusal
from ingest.recipe import Recipe
from ingest.recipe.memory import MOST_SOURCES, keys_read_by, unmapped_keys
from ingest.recipe.sources import InputFiles
from ingest.steps import ColumnsIntoRows
from ingest.steps.headers import series_of
from ingest.steps.swap import SwapRowsAndColumns
from scrydon.accounts.models import Role, Team, User
from scrydon.governance import ColumnVisibility
from scrydon.governance.levels import PUBLIC, higher, is_sensitive
from scrydon.tables import loading
from scrydon.tables.models import Listing, Receipt, Table
from scrydon.tables.reading import TableView
from scrydon.tables.reading.samples import column_samples
from scrydon.tables.sources import FROM_A_SOURCE, receipts_of_sources
from scrydon.uploads.models import Draft

MOST_OFFERED = 5
SHARE_OF_COLUMNS = 0.5
"""A table is looked at more closely if it has more than this share of the file's headers."""
HEADERS_SOUGHT = 30
MOST_TABLES_WITH_STEPS = 20
MONTHS = {name.casefold() for name in (*calendar.month_name, *calendar.month_abbr, "Sept")}


def by_file_name(actor: User, team: Team, file_name: str) -> list[Table]:
    """Return the tables that lately had a file named like this one but for its date or number, the latest first.

    `sales-march-2025.csv` finds the table that was loaded from `sales-feb-2025.csv`, also if others have sent since.
    """
    tables, wanted = team.tables.writable_by(actor), _words(file_name)
    receipts = Receipt.objects.filter(FROM_A_SOURCE, version__table__in=tables)
    age = Window(RowNumber(), partition_by=F("version__table"), order_by="-version__number")
    latest = receipts.annotate(age=age).filter(age__lte=MOST_SOURCES).order_by("-pk")
    found = (pk for pk, name in latest.values_list("version__table", "file_name") if name and _words(name) == wanted)
    return [tables.get(pk=pk) for pk in list(dict.fromkeys(found))[:MOST_OFFERED]]


def by_columns(actor: User, team: Team, fields: Sequence[Field]) -> list[Table]:
    """Return the tables that know most of the file's headers, as their own or as a source's, the closest first.

    A file of `id, city, pay` finds a table of `id, city, email`, but not one that has only `id` in common.
    """
    headers, tables = [field.header for field in fields if field.key != REASON], team.tables.writable_by(actor)
    wanted = set(map(str.casefold, headers))
    listings = Listing.objects.filter(table__in=tables, role=team.role_of(actor) or Role.OWNER)
    shares: list[tuple[float, float, UUID]] = [
        (len(wanted.intersection(names.split("\n"))) / max(len(wanted), 1), -len(names), table_id)
        for table_id, names in listings.values_list("table", "names")
    ]
    if sought := [f'"header":{msgspec.json.encode(header).decode()}' for header in headers[:HEADERS_SOUGHT]]:
        hits = (Case(When(published__recipes__definition__icontains=each, then=1), default=0) for each in sought)
        of_sources = tables.annotate(hits=sum(hits, Value(0))).filter(hits__gt=SHARE_OF_COLUMNS * len(sought))
        shares += [(count / len(sought), -math.inf, pk) for pk, count in of_sources.values_list("pk", "hits")]
    closest = dict.fromkeys(pk for share, _, pk in sorted(shares, reverse=True) if share > SHARE_OF_COLUMNS)
    return [tables.get(pk=pk) for pk in list(closest)[:MOST_OFFERED]]


def by_steps(actor: User, team: Team, fields: Sequence[Field]) -> list[Table]:
    """Return the tables whose steps have reshaped a file with most of these headers, the closest first.

    A file of `team, Apr, May` finds the table of `team, month, amount` that was made from `team, Jan, Feb`.
    """
    keys, definition = [field.key for field in fields], "published__recipes__definition__icontains"
    marks = (mark for key in keys[:HEADERS_SOUGHT] for mark in (msgspec.json.encode(key).decode(), short_hash(key)))
    hits = sum((Case(When(Q((definition, mark)), then=1), default=0) for mark in marks), Value(0))
    with_steps = team.tables.writable_by(actor).filter(Q((definition, '"step":'))).annotate(hits=hits)
    shares: dict[Table, float] = {
        table: max(_share_read_by(source, keys) for source in table.recipes)
        for table in with_steps.order_by("-hits")[:MOST_TABLES_WITH_STEPS]
    }
    closest = sorted(shares, key=lambda table: -shares[table])
    return [table for table in closest if shares[table] > SHARE_OF_COLUMNS][:MOST_OFFERED]


def _share_read_by(source: Recipe, keys: Sequence[str]) -> float:
    """Return the share of these columns that the source's steps have read before, or take as further months."""
    known = keys_read_by(source) if source.steps else set()
    known |= {short_hash(name) for step in source.steps if isinstance(step, ColumnsIntoRows) for name in step.leave_out}
    takes_series = any(isinstance(step, ColumnsIntoRows | SwapRowsAndColumns) for step in source.steps)
    return sum(short_hash(key) in known or bool(takes_series and series_of(key)) for key in keys) / max(len(keys), 1)


def offered(draft: Draft, files: InputFiles, fields: Sequence[Field]) -> list[Table]:
    """Return the tables that the file belongs to. Some know it only under a source's settings or steps."""
    named = by_file_name(draft.uploader, draft.team, draft.load.file_name)
    found = []
    alike = [*by_columns(draft.uploader, draft.team, fields), *by_steps(draft.uploader, draft.team, fields)]
    for table in dict.fromkeys([*named, *alike]):
        recipe, names = _matched_names(draft, files, table)
        if recipe and _belongs(draft, files, table, recipe, names, is_named_alike=table in named):
            found.append(table)
    return found[:MOST_OFFERED]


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
        is_usual = recipe and None not in names.values() and _has_usual_columns(table, recipe)
        if recipe and is_usual and _belongs(draft, files, table, recipe, names, is_named_alike=True):
            fitting.append((table, recipe))
    # One click must neither publish a file, nor add a full copy to rows that it was meant to replace.
    if len(fitting) != 1 or (table := fitting[0][0]).level == PUBLIC or _last_mode(table) == "replace":
        return None
    draft.load = chosen = replace(draft.load, mode=usual_mode(table))
    is_first = Draft.objects.filter(pk=draft.pk, revision=0).update(table=table, load_json=draft.load_json, revision=1)
    draft.refresh_from_db()  # An edit may have come first.
    return fitting[0][1] if is_first and draft.load == chosen else None


def _has_usual_columns(table: Table, recipe: Recipe) -> bool:
    """Tell whether the file has all of the table's columns, or just those that one source has always sent."""

    def headers(source: Recipe) -> set[tuple[str, str]]:
        specs = (spec for spec in source.columns if spec.is_in_file and spec.include)
        return {(spec.table_key, fold(spec.header)) for spec in specs}

    return not recipe.lacks_columns_of(table.schema) or headers(recipe) in map(headers, table.recipes)


def _belongs(
    draft: Draft, files: InputFiles, table: Table, recipe: Recipe, names: dict[str, str | None], *, is_named_alike: bool
) -> bool:
    """Tell whether the file, read by the table's recipe, is one of the table's. No sensitive value is read for it."""
    if recipe.own_file:
        return True
    included = {column.name for column in table.schema.included}
    matched = {key: name for key, name in names.items() if name and name in included}
    keys = {key for key, name in names.items() if name is None} | matched.keys()
    plain = {c.name for c in table.schema.included if not is_sensitive(higher(c.classification, table.level))}
    stored = column_samples(TableView(reader=draft.uploader, table=table), plain)
    with suppress(Refusal):
        return belongs(sample_columns(files, recipe, keys), stored, matched, is_named_alike=is_named_alike)
    return False


def _words(file_name: str) -> list[str]:
    """Return the words of a file's name without numbers and months: `sales` and `csv` for `sales-feb-2025.csv`."""
    return [word for word in re.findall(r"[^\W\d_]+", file_name.casefold()) if word not in MONTHS]


def _last_mode(table: Table) -> str | None:
    return receipts_of_sources(table).values_list("mode", flat=True).first()


def _matched_names(draft: Draft, files: InputFiles, table: Table) -> tuple[Recipe | None, dict[str, str | None]]:
    """Return the file's recipe for a table, and for each of its keys the table's column, unless that is withheld.

    The columns that the file's source leaves out are not among them.
    """
    with suppress(Refusal):
        recipe = loading.recipe_for(files, table, replace(draft.load, edits={}))
        withheld = ColumnVisibility.of(draft.uploader, draft.team).withheld(table.schema.included, table.level)
        names = {column.key: column.name for column in table.schema.columns if column.name not in withheld}
        unmapped = unmapped_keys(recipe)
        specs = (spec for spec in recipe.columns if spec.is_in_file and (spec.table_key or spec.key in unmapped))
        return recipe, {spec.key: names.get(spec.table_key) for spec in specs}
    return None, {}
