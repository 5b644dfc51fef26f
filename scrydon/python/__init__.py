"""Tables from a script or a notebook. Like the command line, these act as the operator, and are audited."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, Literal

from ingest import FilePath, Options, Problem, Steps
from ingest.input_file import InputFile
from ingest.unusual import UnusualFigure
from scrydon.python.fixes import correct as correct
from scrydon.python.fixes import mend as mend
from scrydon.python.person import erase_person as erase_person
from scrydon.python.person import find_person as find_person
from scrydon.python.person import list_erasures as list_erasures
from scrydon.python.person import unblock_person as unblock_person
from scrydon.python.retention import get_retention as get_retention
from scrydon.python.retention import set_retention as set_retention
from scrydon.python.rules import list_rules as list_rules
from scrydon.python.rules import propose_rules as propose_rules
from scrydon.python.rules import set_rules as set_rules
from scrydon.python.session import in_catalog
from scrydon.python.sources import forget_source as forget_source
from scrydon.python.sources import list_sources as list_sources

if TYPE_CHECKING:
    import pandas as pd

    from ingest.column_rules import RuleWarning
    from ingest.mapping.suggesting import SuggestedColumn


@dataclass(frozen=True, kw_only=True)
class Result:
    """What `load` did, and the version of the table that it made."""

    table: str
    version: int
    rows: int
    """The number of rows in the table after the load."""
    rows_loaded: int
    bad_rows: int
    skipped: int
    existing: int
    """The rows that `skip_existing` left out."""
    erased: int
    """The rows that `skip_erased` left out."""
    filtered: int
    """The rows of the file that steps dropped, or combined with another row."""
    added: int
    """The further rows that steps made by turning one row into several."""
    notices: tuple[Problem, ...]
    warnings: "tuple[RuleWarning, ...]"
    """How many of the loaded rows break each rule that only warns."""
    unusual: tuple[UnusualFigure, ...]
    """How the rows differ from the table's earlier loads."""
    schema_changes: tuple[str, ...]
    """What the load did to the columns of a table that already existed."""


def read_table(
    name: str,
    *,
    where: str | Sequence[str] = (),
    version: int | None = None,
    view_as: str = "",
    team: str | None = None,
) -> "pd.DataFrame":
    """Return the table's rows, in dtypes that change no value. `where` holds tests such as `total>=10`."""
    return _with_warnings(*_read_table(name, where, version, view_as, team))


@in_catalog
def _read_table(
    name: str, where: str | Sequence[str], version: int | None, view_as: str, team: str | None
) -> "tuple[pd.DataFrame, Sequence[str]]":
    import polars as pl

    from ingest.dataframes import to_pandas
    from scrydon.accounts.teams import operator_team
    from scrydon.tables import names
    from scrydon.tables.filters import Filter
    from scrydon.tables.reading import Query, TableView, notices

    view = TableView(reader=None, table=names.get(operator_team(team), name), version=version, view_as=view_as)
    query = Query(tuple(map(Filter.parse, _listed(where))))
    return to_pandas(pl.concat(view.batches(query, to="pandas")), view.columns), list(notices.of_view(view))


def _with_warnings(rows: "pd.DataFrame", notices: Sequence[str]) -> "pd.DataFrame":
    """Return the rows, having warned the user's own code of each mask or row filter that applied to them."""
    for notice in notices:
        warnings.warn(notice, stacklevel=3)
    return rows


def query(sql: str, *, view_as: str = "", team: str | None = None) -> "pd.DataFrame":
    """Return the result of one read-only SQL query over the tables, in the dtypes of `read_table`."""
    abandoned = Event()
    try:
        return _with_warnings(*_query(sql, view_as, team, abandoned))
    finally:  # In a notebook the query runs in another thread, which an interrupt does not reach.
        abandoned.set()


@in_catalog
def _query(sql: str, view_as: str, team: str | None, abandoned: Event) -> "tuple[pd.DataFrame, Sequence[str]]":
    import polars as pl

    from ingest.dataframes import to_pandas
    from scrydon.accounts.teams import operator_team
    from scrydon.queries.running import run_query

    opened = operator_team(team)
    result = run_query(reader=None, team=opened, sql=sql, view_as=view_as, to="pandas", is_cancelled=abandoned.is_set)
    return to_pandas(pl.concat(result.batches()), result.columns), result.notices


@in_catalog
def load(
    data: "FilePath | pd.DataFrame",
    table: str,
    *,
    mode: Literal["append", "replace", "upsert"] = "append",
    primary_key: str | Sequence[str] = (),
    schema: FilePath | None = None,
    steps: Steps | None = None,
    mapping: Mapping[str, str] | None = None,
    declined: Mapping[str, str] | None = None,
    leave_out: str | Sequence[str] = (),
    bad_rows: Literal["fail", "skip"] = "fail",
    where: str | Sequence[str] = (),
    replaces: int | None = None,
    skip_existing: bool = False,
    skip_erased: bool = False,
    again: bool = False,
    accept: str | Sequence[str] = (),
    team: str | None = None,
    **settings: Any,
) -> Result:
    """Check every row and load it into the table, which is made if need be. `settings` are those of Options."""
    from ingest import documents
    from ingest.recipe.resolve import NamedColumns
    from scrydon.accounts.teams import operator_team
    from scrydon.tables.loading import Load, load_files

    with _as_file(data) as input_file:
        result = load_files(
            actor=None,
            team=operator_team(team),
            files=[input_file],
            load=Load(
                name=table,
                mode=mode,
                bad_rows=bad_rows,
                where=tuple(_listed(where)),
                replaces=replaces,
                skip_existing=skip_existing,
                skip_erased=skip_erased,
                again=again,
                accept=tuple(_listed(accept)),
                declined=tuple(map("=".join, (declined or {}).items())),
                options=Options(**settings),
                steps=None if steps is None else documents.parse_steps(steps),
            ),
            document=documents.parse(Path(schema).read_bytes()) if schema else None,
            named=NamedColumns(primary_key=_listed(primary_key), leave_out=_listed(leave_out), mapping=mapping or {}),
        )
    change = result.require_change()
    return Result(
        table=change.table_name,
        version=change.version.number,
        rows=change.version.rows,
        rows_loaded=change.receipt.rows_loaded,
        bad_rows=change.receipt.bad_rows,
        skipped=change.receipt.skipped,
        existing=change.receipt.existing,
        erased=change.receipt.erased,
        filtered=change.receipt.filtered,
        added=change.receipt.added,
        notices=result.notices,
        warnings=change.outcome.delivery.warnings if change.outcome.delivery else (),
        unusual=result.unusual,
        schema_changes=tuple(map(str, change.differences)) if change.version.number > 1 else (),
    )


@in_catalog
def suggest_mapping(
    data: "FilePath | pd.DataFrame", table: str, *, steps: Steps | None = None, team: str | None = None, **settings: Any
) -> "tuple[SuggestedColumn, ...]":
    """Return which of the table's columns the unknown ones of the data may be. Only its first rows are read."""
    from ingest import documents
    from ingest.recipe.sources import InputFiles
    from scrydon.accounts.teams import operator_team
    from scrydon.tables import names
    from scrydon.tables.loading import Load, mapping, recipe_for

    found = names.get(operator_team(team), table)
    chosen = Load(options=Options(**settings), steps=None if steps is None else documents.parse_steps(steps))
    with _as_file(data) as input_file:
        files = InputFiles([input_file])
        recipe = recipe_for(files, found, chosen)
        return mapping.suggest_mapping(reader=None, table=found, files=files, load=chosen, recipe=recipe)


@contextmanager
def _as_file(data: "FilePath | pd.DataFrame") -> Iterator[InputFile]:
    """Give the data as a file. A DataFrame becomes Parquet, whose checksum keeps a rerun from loading it twice."""
    if isinstance(data, str | PathLike):
        yield InputFile.at(data)
        return
    import pyarrow.parquet as pq

    from ingest.dataframes import to_arrow
    from scrydon.tables.scratch import scratch_folder

    with scratch_folder() as folder:
        with (folder / "frame").open("wb") as file:
            pq.write_table(to_arrow(data), file)
        yield InputFile(folder / "frame", "DataFrame")


def _listed(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given
