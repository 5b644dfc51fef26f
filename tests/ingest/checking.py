"""Helpers that check small tables that a test writes out as CSV."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

from ingest import parts
from ingest.blocks import Restart
from ingest.column_types import as_text
from ingest.findings import Findings
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.pipeline import run
from ingest.recipe import Choices, Recipe
from ingest.recipe.resolve import resolve
from ingest.recipe.sources import InputFiles
from ingest.schema import Learned


@dataclass
class GivenFiles:
    """Files, and the settings that a person gave for them."""

    input_files: list
    options: Options

    @property
    def sample(self):
        return InputFiles(self.input_files).open(Recipe(read=self.options)).sample

    def resolved(self, edits=None, table=None, steps=None):
        """In place of a column's edit there may be what a table has learned of it, or a tuple of both."""
        given = [(key, one) for key, each in (edits or {}).items() for one in (each if type(each) is tuple else [each])]
        learned = {key: each for key, each in given if isinstance(each, Learned)}
        files, own = InputFiles(self.input_files), {key: each for key, each in given if not isinstance(each, Learned)}
        recipe = resolve(files, table, Choices(options=self.options, edits=own, steps=steps))
        columns = tuple(replace(spec, learned=learned.get(spec.key, spec.learned)) for spec in recipe.columns)
        return files, replace(recipe, columns=columns)


def check_files(given, edits=None, folder=None, table=None, steps=None, **how):
    return run(*given.resolved(edits, table, steps), table, folder, **how).findings


def with_steps(input_files, options):
    """Return a reader of the files, with the steps that the settings stand for."""
    recipe = Recipe(read=options)
    reader = InputFiles(input_files).open(recipe)
    while True:
        try:
            return recipe.apply_steps(reader, whole_file=True)
        except Restart as restart:
            reader = restart.reader


@dataclass
class CheckedColumns:
    findings: Findings
    folder: Path

    @property
    def types(self):
        return {column.key: str(column.type) for column in self.findings.schema.columns}

    def values(self, name="x"):
        return as_text(parts.read_rows(self.folder, self.findings).collect()[name]).to_list()

    def remarks(self, key="x"):
        return self.findings.columns[key].remarks

    def offers(self, key="x"):
        return {offer.label: offer.edit for remark in self.remarks(key) for offer in remark.offers}

    def problems(self):
        return parts.read_problems(self.folder, self.findings).select("row", "key", "value", "code").collect().rows()


def file_of_columns(folder, columns, delimiter="\t", **settings):
    """The first column, `id`, keeps a row with an empty cell from being an empty row."""
    path = folder / "table.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(["id", *columns])
        writer.writerows([f"r{n}", *row] for n, row in enumerate(zip(*columns.values(), strict=True)))
    return GivenFiles([InputFile.at(path)], Options(delimiter=delimiter, header=True, encoding="utf-8", **settings))


def check_columns(folder, columns, edits=None, taken_keys=None, **settings):
    """`columns` is a dict of lists, or one list for the column `x`."""
    given = file_of_columns(folder, columns if isinstance(columns, dict) else {"x": columns}, **settings)
    return CheckedColumns(
        check_files(given, edits, folder / "scan", explain=True, stored_keys=taken_keys), folder / "scan"
    )
