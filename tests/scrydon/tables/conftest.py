"""Fixtures that load text into tables and read the rows back."""

import itertools

import pytest

from ingest.input_file import InputFile
from ingest.options import Options
from ingest.problems import Refusal, refuse
from ingest.recipe.resolve import NamedColumns
from ingest.schema import Edit
from scrydon.tables.loading import Load, load_files
from scrydon.tables.reading import TableView

PEOPLE = (
    "id,city,code,pay\n1,Oslo,first-code-1111,51000\n2,Bergen,second-code-2222,72000\n3,Oslo,first-code-1111,43000\n"
)


@pytest.fixture
def write_files(tmp_path):
    numbers = itertools.count()

    def write(content, name="data.csv"):
        path = tmp_path / f"file-{next(numbers)}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [InputFile(path, name)]

    return write


@pytest.fixture
def load(team, write_files):
    """`load(text, …)` gives the change, or with `dry_run` the proposal."""

    def run(content, actor=None, *, name="people", file="data.csv", by=(), key="", dry_run=False, read=None, **chosen):
        chosen = Load(name=name, options=Options(**read or {}), **chosen)
        loaded = load_files(
            actor=actor,
            team=team,
            files=write_files(content, file),
            load=chosen,
            named=NamedColumns(primary_key=by),
            key=key,
            dry_run=dry_run,
        )
        refuse(loaded.problems)
        return loaded.change or loaded.proposal

    return run


@pytest.fixture
def people(load):
    """`code` is confidential and `pay` restricted."""
    edits = {"code": Edit(classification="confidential"), "pay": Edit(classification="restricted")}
    return load(PEOPLE, by=["id"], edits=edits).table


@pytest.fixture
def rows():
    def read(table, reader=None, **more):
        table.refresh_from_db()
        return TableView(reader=reader, table=table, **more).page(limit=1000).rows.rows()

    return read


@pytest.fixture
def refused():
    """`refused(service, …)` gives the codes of its refusal."""

    def run(service, *args, **kwargs):
        with pytest.raises(Refusal) as refusal:
            service(*args, **kwargs)
        return [problem.code for problem in refusal.value.problems]

    return run
