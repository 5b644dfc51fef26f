"""Reading a file in the light of the table that it is going into."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from ingest import drift, exports, formats
from ingest.blocks import Field, Reader, fields_for
from ingest.options import Options
from ingest.problems import Refusal
from ingest.schema import Edit, Edits
from ingest.source import Source
from scrydon.accounts.models import Role, Team, User
from scrydon.governance import Sight
from scrydon.tables import exported
from scrydon.tables.bad_rows import REASON
from scrydon.tables.loading.earlier import Earlier
from scrydon.tables.loading.later import LaterFile
from scrydon.tables.loading.load import Load
from scrydon.tables.models import Listing, Table

LAYOUT = ("format", "encoding", "delimiter", "row_delimiter", "quote", "escape", "header", "skip_rows")
ANSWERS = ("date_order", "century", "decimal_mark")
"""Each column keeps its own. Saved for the whole file, they would overrule a later file that contradicts them."""
MOST_OFFERED = 5


def open_reader(sources: Sequence[Source], table: Table | None, load: Load) -> Reader:
    if table and not _without(load.options, ANSWERS).given() and (reader := exported.open_unchanged(sources, table)):
        return reader
    saved = table.options if table else Options()
    without_layout = _without(saved, LAYOUT)
    if table and saved != without_layout:
        with suppress(Refusal):
            if _is_our_own(reader := _open(sources, table, load, without_layout), table):
                return reader
    return _open(sources, table, load, saved)


def options_to_save(table: Table | None, load: Load) -> Options:
    options = load.options.with_defaults(**table.options.given()) if table else load.options
    return _without(options, ANSWERS)


def edits_for(table: Table | None, load: Load, reader: Reader) -> Edits:
    fields = list(reader.sample.columns)
    return target_of(table, load, fields).edits(fields) if table else _choices(load)


def target_of(table: Table, load: Load, fields: Sequence[Field]) -> drift.Target:
    names = {column.name for column in table.schema.included}
    matched = {key: column.name for key, column in drift.match(table.schema, fields).items()}
    mapping = {
        key: e.name for key, e in load.edits.items() if e.name and e.name in names and e.name != matched.get(key)
    }
    return drift.Target(
        table.schema,
        team=drift.Policy(table.team.new_columns, table.team.type_drift),
        table=drift.Policy(table.new_columns, table.type_drift),
        never_filled=table.current.snapshot.never_filled,
        marks=None if any(field.key == REASON for field in fields) else Earlier(table).decimal_marks(),
        mapping=mapping,
        choices=_choices(load),
    )


def matching_tables(actor: User | None, team: Team, headers: Iterable[str]) -> list[Table]:
    """The tables that share most of their columns with the file, the closest first."""
    fields = [field for field in fields_for(headers) if field.key != REASON]
    wanted = {field.header.casefold() for field in fields}
    role = (actor and team.role_of(actor)) or Role.OWNER  # One who has none can write to no table.
    listings = Listing.objects.filter(table__in=team.tables.writable_by(actor), role=role)
    shared = sorted(
        (-count, len(names), table_id)
        for table_id, names in listings.values_list("table", "names")
        if 2 * (count := len(wanted.intersection(names.split("\n")))) > len(wanted)
    )
    sight = Sight.of(actor, team)
    return [
        table
        for table in (Table.objects.get(id=table_id) for *_, table_id in shared[:MOST_OFFERED])
        if 2 * len(drift.match(table.schema, fields)) > len(sight.columns(table.schema.included, table.level))
    ]


def _without(options: Options, settings: Sequence[str]) -> Options:
    return Options(**{name: value for name, value in options.given().items() if name not in settings})


def _open(sources: Sequence[Source], table: Table | None, load: Load, saved: Options) -> Reader:
    """Open the files. Bad rows and an edited export differ from other files in two ways.

    An apostrophe before a formula is ours, and not the value's own. And they have the column for the file's name
    already, with the name of the file that each row first came from.
    """

    def opened(options: Options) -> Reader:
        return LaterFile(table, sources, options).open() if table else formats.open_files(sources, options)

    def came_from_us(reader: Reader) -> bool:
        is_bad_rows = any(field.key == REASON for field in reader.sample.columns)
        return is_bad_rows or bool(table and exported.may_be_edited_csv(sources, table))

    options = load.options.with_defaults(**saved.given())
    try:
        reader = opened(options)
    except Refusal as refusal:
        if refusal.problems[0].setting != "file_name_column":
            raise
        if not came_from_us(reader := opened(replace(options, file_name_column=None))):
            raise
    return exports.unguarded(reader) if came_from_us(reader) else reader


def _is_our_own(reader: Reader, table: Table) -> bool:
    """An export, or bad rows: laid out as Scrydon writes them, however the table's usual files are."""
    used = reader.options
    if used.format == "csv" and (used.delimiter, used.skip_rows or 0, used.header) != (",", 0, True):
        return False
    if used.format == "csv" and table.options.encoding and used.encoding not in ("utf-8", "utf-8-sig"):
        return False
    fields = [field for field in reader.sample.columns if field.key != REASON]
    return used.format != "text" and len(drift.match(table.schema, fields)) == len(fields)


def _choices(load: Load) -> dict[str, Edit]:
    return {REASON: Edit(include=False)} | load.edits
