"""A table that real files are loaded into, with as much of a catalog as the tests need."""

import uuid
from contextlib import contextmanager
from dataclasses import replace

import msgspec
import polars as pl
import pytest
from deltalake import DeltaTable
from polars.testing import assert_frame_equal

from ingest import plan, store
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.pipeline import run
from ingest.problems import Refusal
from ingest.recipe import Choices, TargetTable
from ingest.recipe.drift import compare
from ingest.recipe.memory import remember
from ingest.recipe.resolve import NamedColumns, resolve
from ingest.recipe.sources import InputFiles
from ingest.schema import DriftPolicy, Schema


def stamp():
    return store.Stamp(uuid.uuid4().hex)


def stored(value):
    return msgspec.json.decode(msgspec.json.encode(value), type=type(value))


@contextmanager
def refused(code):
    with pytest.raises(Refusal) as caught:
        yield caught
    assert {problem.code for problem in caught.value.problems} == {code}


class LoadedTable:
    """Edits are given by header, as keywords."""

    def __init__(self, root, text, suffix="csv", **edits):
        self.root, self.folder = root, root / f"table {uuid.uuid4().hex}"
        files, options, folder = self.open(text, suffix)
        result = run(files, resolve(files, None, Choices(options=options, edits=edits)), None, folder)
        self.first, self.schema = store.CheckedRows(folder, result.findings), result.findings.schema
        self.recipes = remember((), result.recipe, result.findings, self.schema)
        self.snapshot = store.create(self.folder, self.schema, self.first, stamp())

    @property
    def table(self):
        return store.StoredTable(self.folder, stored(self.snapshot))

    def open(self, text, suffix="csv", **options):
        folder = self.root / uuid.uuid4().hex
        folder.mkdir()
        path = folder.with_suffix(f".{suffix}")
        path.write_bytes(text.encode())
        header = {"header": True} if suffix == "csv" else {}
        return InputFiles([InputFile(path, path.name)]), Options(**header, **options), folder

    def check(self, text, mode="append", suffix="csv", options=None, mapping=None, choices=None, **policies):
        policy = policies.get("team", DriftPolicy()) | policies.get("table", DriftPolicy())
        never_filled = self.snapshot.never_filled
        target = TargetTable(schema=self.schema, recipes=self.recipes, policy=policy, never_filled=never_filled)
        files, options, folder = self.open(text, suffix, **(options or {}))
        chosen = Choices(options=options, edits=choices or {})
        recipe = resolve(files, target, chosen, named=NamedColumns(mapping=mapping or {}))
        result = run(files, recipe, target, folder, stored_keys=self.table.keys() if mode == "append" else None)
        self.last_recipe = stored(result.recipe)
        drift = compare(target, result.recipe, result.findings, result.recipe.edits)
        return stored(drift), store.CheckedRows(folder, result.findings)

    def plan(self, text, mode, hidden=()):
        differences, rows = self.check(text, mode)
        return stored(plan.make(self.table, differences.schema, rows, mode, hidden))

    def load(self, text, mode="append", **settings):
        differences, rows = self.check(text, mode, **settings)
        self.snapshot = getattr(store, mode)(self.table, differences.schema, rows, stamp())
        self.schema = differences.schema
        self.recipes = remember(self.recipes, self.last_recipe, rows.findings, self.schema)
        return differences

    def alter(self, schema):
        self.snapshot = store.alter(self.table, schema, stamp())
        self.schema = schema

    def edit(self, name, **fields):
        self.alter(
            Schema(tuple(replace(each, **fields) if each.name == name else each for each in self.schema.columns))
        )

    def column(self, name):
        return next(column for column in self.schema.included if column.name == name)

    def files(self):
        return sorted(path for path in self.folder.rglob("*"))

    def rows(self):
        """The rows in order, once deltalake has been seen to agree from the location alone."""
        ours = self.table.rows().collect()
        delta = DeltaTable(self.folder)
        assert delta.version() == self.snapshot.version
        assert [(each.name, each.nullable) for each in delta.schema().fields] == [
            (column.name, column.nullable) for column in self.schema.included
        ]
        assert_frame_equal(pl.DataFrame(delta.scan().read_all()), ours, check_row_order=False, check_exact=True)
        return ours.rows()
