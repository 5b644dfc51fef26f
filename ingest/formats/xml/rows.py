"""Makes one pass over an XML document, and turns its row elements into cells."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import chain
from typing import Any

import msgspec
import polars as pl

from ingest.blocks import Cells, Notice, fields_for
from ingest.formats.content import Content
from ingest.formats.records import block_rows, enforce_cell_size
from ingest.formats.xml.fast_path import FastPath
from ingest.formats.xml.fields import ElementFields, Member
from ingest.formats.xml.learn_pattern import PatternLearner
from ingest.formats.xml.outline import Level, XmlOutline
from ingest.formats.xml.parents import ParentValues
from ingest.formats.xml.parsing import parse_in_pieces
from ingest.formats.xml.runs import NUL, RowRun
from ingest.problems import Problem

_NAMES_SHOWN = 8
_COLUMNS_AT_ONCE = 100
"""Polars keeps several copies of the columns that it is splitting."""


class DocumentPass:
    """One pass over a document, which learns its outline and its rows' fields as it goes."""

    def __init__(self, content: Content, row: Level, fields: ElementFields) -> None:
        self.content, self.outline, self.fields = content, XmlOutline(row), deepcopy(fields)
        self._revisions = fields.revisions
        self.position = 0
        self.progress = 0.0
        self.finished = False

    @property
    def revised(self) -> bool:
        """Tell whether a row has shown that earlier ones were read wrongly, as when a child first repeats."""
        return self.fields.revisions > self._revisions

    def runs(self) -> Iterator[RowRun]:
        """Yield every row: by a pattern where the rows fit one, and otherwise element by element."""
        fast_path, learner = FastPath(self.content), PatternLearner(self.fields)
        for tree in parse_in_pieces(self.content, fast_path):
            self.position, self.progress = tree.position, tree.progress
            for rows in self.outline.take(tree):
                row_pattern, run = learner.fit(rows) or (None, None)
                fast_path.follow(rows[0].getparent(), row_pattern)
                if run:
                    yield run
                    continue
                records = list(map(self.fields.members, rows))
                learner.learn(records)
                most = block_rows(len(self.fields.names))
                for start in range(0, len(records), most):
                    some = records[start : start + most]
                    yield RowRun.of(len(some), _as_columns(some))
            if fast_path.bypassed:
                self.outline.count_rows(fast_path.bypassed.height)
                yield fast_path.bypassed
            self.finished = tree.finished

    def left_out(self, parents: ParentValues | None) -> tuple[Notice, ...]:
        """Return the notice that names the elements whose data is in no row, if there are any."""
        names = parents.left_out if parents else self.outline.outside()
        if not names or not self.outline.row:
            return ()
        shown = ", ".join(names[:_NAMES_SHOWN]) + (", …" if names[_NAMES_SHOWN:] else "")
        what = "What repeats outside the rows" if parents else "Anything outside the rows"
        message = f"Each <{self.outline.row.name}> is a row. {what} is left out: {shown}."
        fix = "Choose another row tag to read it" + ("." if parents else ", or add those values to each row.")
        return (Notice(Problem("outside-the-rows", message, fix, setting="row_tag" if parents else "parent_fields")),)


def _as_columns(records: list[dict[Member, Any]]) -> dict[Member, Sequence[str]]:
    """Return the cells of the records by member, with empty text where a record lacks one."""
    members = dict.fromkeys(chain.from_iterable(records))
    return {member: _texts([record.get(member) or "" for record in records]) for member in members}


def _texts(cells: list[Any]) -> list[str]:
    """Return the cells as text, with lists and dictionaries as JSON."""
    if {list, dict}.isdisjoint(map(type, cells)):
        return cells
    return [cell if isinstance(cell, str) else msgspec.json.encode(cell).decode() for cell in cells]


def as_cells(runs: list[RowRun], height: int, names: dict[Member, str], notices: tuple[Notice, ...] = ()) -> Cells:
    """Return the first `height` rows.

    A cell of white space alone is null, since indented XML writes nothing that way.
    """
    present = set(chain.from_iterable(run.columns for run in runs))
    members = [member for member in names if member in present]
    groups = (members[start : start + _COLUMNS_AT_ONCE] for start in range(0, len(members), _COLUMNS_AT_ONCE))
    split = chain.from_iterable(_split_columns(runs, height, group) for group in groups)
    found = dict(zip(members, split, strict=True))
    absent = pl.repeat(None, height, dtype=pl.String, eager=True)  # One column stands for all that these rows lack.
    fields = zip(fields_for(names.values()), names, strict=True)
    columns = {field: found.get(member, absent) for field, member in fields}
    return Cells(columns=columns, height=height, span=height, notices=notices)


def _split_columns(runs: list[RowRun], height: int, members: list[Member]) -> list[pl.Series]:
    """Return a column of the first `height` rows for each of these members."""
    texts = (NUL.join(run.column(member) for run in runs) for member in members)
    frame = pl.DataFrame({str(place): [text] for place, text in enumerate(texts)})
    frame = frame.select(pl.all().cast(pl.String).str.split(NUL.decode()).explode().head(height))
    frame = frame.select(pl.when(pl.all().str.strip_chars_start() != "").then(pl.all()))
    enforce_cell_size(frame)
    return frame.get_columns()
