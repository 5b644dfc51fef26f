"""Giving stored text another type, by how the table's files write values."""

from dataclasses import replace

from ingest.problems import refuse
from ingest.retyping import Conventions, Retyping, infer_retyping
from ingest.schema import Edit, Edits, Schema
from ingest.types import TEXTS, Spelling
from scrydon.tables.models import Receipt, Table


def retypings(table: Table, after: Schema, edits: Edits) -> dict[str, Retyping]:
    """Infer how to read each column that holds text and has another kind of type `after`, all by physical name."""
    before = {column.name: column for column in table.schema.included if column.type.name in TEXTS}
    types = {c.name: c.type for c in after.included if c.name in before and c.type.name not in TEXTS}
    never_filled = table.current.snapshot.never_filled
    if not (filled := table.stored.filled([name for name in types if name not in never_filled])):
        return {}
    conventions = _conventions_of(table)
    return {
        name: infer_retyping(table.stored, before[name], edits.get(name) or Edit(type=types[name]), conventions)
        for name in sorted(filled)
    }


def ask_about_stored_text(table: Table, after: Schema) -> Schema:
    """Return a load's schema with the spelling of the stored text that it retypes, or refuse if that is in doubt."""
    found, fix = retypings(table, after, {}), "Change the column's type in the table's schema first, and answer there."
    refuse(replace(question, fix=fix, setting=None) for each in found.values() for question in each.questions)
    return with_spellings(after, {name: each.stored for name, each in found.items()}) if found else after


def with_spellings(schema: Schema, spellings: dict[str, Spelling]) -> Schema:
    """Return the schema with new spellings for some of its columns, given by physical name."""
    return Schema(
        tuple(replace(c, spelling=spellings.get(c.name, c.spelling)) if c.include else c for c in schema.columns)
    )


def _conventions_of(table: Table) -> Conventions:
    """Gather the conventions from the table's recipes, its receipts and the columns that it has had.

    If every file so far had decimal commas, the stored text `1.234` is a thousand and more, and no fraction.
    """
    loads = [receipt.options for receipt in Receipt.objects.filter(version__table=table, rows_loaded__gt=0)]
    columns = [column for version in table.schema_versions.order_by("number") for column in version.schema.included]

    # The true numbers of a workbook or of JSON have a point however its text is written, so theirs does not count.
    marks = {load.decimal_mark for load in loads if load.delimiter or load.decimal_mark == ","}
    marks |= {"." for load in loads if load.delimiter == "," and not load.decimal_mark}
    # Dotted dates come from other countries than the rest, and month names have no order to show.
    orders = {column.spelling.date_order for column in columns if column.spelling.date_separator in ("/", "-")}
    return Conventions(
        delimiters=frozenset(load.delimiter.strip() for load in loads if load.delimiter),
        decimal_marks=frozenset(filter(None, marks)),
        date_orders=frozenset(filter(None, [*orders, *(load.date_order for load in loads)])),
        date_formats=tuple(dict.fromkeys(each for recipe in table.recipes for each in recipe.read.date_formats)),
        earlier_readings={column.name: column.reading for column in columns if column.type.name not in TEXTS},
    )
