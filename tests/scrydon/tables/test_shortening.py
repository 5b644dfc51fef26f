"""A version costs what it changed, and nothing of its change is lost."""

import msgspec

from ingest.schema import Edit
from ingest.store import log
from scrydon.tables import deciding, lifecycle
from scrydon.tables.models import Change, Version


def wide(row, columns=100):
    cells = (f"w{row}x{n}" if n % 2 else f"{row + n}.5" for n in range(columns))
    return ",".join(f"c{n}" for n in range(columns)) + "\n" + ",".join(cells) + "\n"


def test_one_more_row_of_a_wide_table_stores_neither_its_columns_nor_its_parts_again(load):
    table = load(wide(1)).table
    sizes = []
    for row in (2, 3):
        load(wide(row))
        stored = [list(model.objects.values_list()) for model in (Change, Version)]
        sizes.append(len(msgspec.json.encode(stored)))
    assert sizes[1] - sizes[0] < 100 * 150  # Each column's name, and its first value.
    assert log.entry(table.location, 2).stat().st_size < 1000
    assert (table.schema_versions.count(), table.recipe_versions.count()) == (1, 1)


def test_an_applied_change_gives_back_its_request_and_outcome(load, analyst, admin):
    table = load("a;b;c\n1,5;x;2\n", read={"delimiter": ";"}).table
    edits = {"d": Edit(classification="confidential", masks={"viewer": "hash"})}
    change = load("b;a;d\ny;2,25;z\n", analyst, mode="replace", edits=edits)
    request, schema = deciding.request_of(change), change.outcome.schema
    deciding.approve(actor=admin, change=change, fingerprint=change.fingerprint)
    lifecycle.forget_options(actor=None, table=table)

    change = Change.objects.get(pk=change.pk)
    assert "header" not in change.stored_outcome["schema"]["columns"][0]
    assert (deciding.request_of(change), change.outcome.schema) == (request, schema)
    assert change.shortened(change.request) == change.request
