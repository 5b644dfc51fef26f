"""One pass over a document, which turns its row elements into cells."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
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
from ingest.formats.xml.outline import Level, Outline
from ingest.formats.xml.parsing import parse_in_pieces
from ingest.problems import Problem

_NAMES_SHOWN = 8
_COLUMNS_AT_ONCE = 100
"""Polars keeps several copies of the columns that it is splitting."""
_NUL = "\0"


@dataclass(frozen=True)
class RowRun:
    """Some rows. Each column is one string, in which a character that XML forbids ends each cell."""

    height: int
    columns: Mapping[Member, str]

    @classmethod
    def of(cls, height: int, columns: Mapping[Member, Sequence[str]]) -> "RowRun":
        return cls(height, {member: _NUL.join(cells) + _NUL for member, cells in columns.items()})


class DocumentPass:
    def __init__(self, content: Content, row: Level, fields: ElementFields) -> None:
        self.content, self.outline, self.fields = content, Outline(row), deepcopy(fields)
        self._revisions = fields.revisions
        self.position = 0
        self.progress = 0.0
        self.finished = False

    @property
    def revised(self) -> bool:
        """Whether a row has shown that earlier ones were read wrongly."""
        return self.fields.revisions > self._revisions

    def runs(self) -> Iterator[RowRun]:
        fast_path, learner = FastPath(self.content), PatternLearner(self.fields)
        for tree in parse_in_pieces(self.content, fast_path):
            self.position, self.progress = tree.position, tree.progress
            for rows in self.outline.take(tree):
                row_pattern, columns = learner.fit(rows) or (None, {})
                fast_path.follow(rows[0].getparent(), row_pattern)
                if columns:
                    yield RowRun.of(len(rows), columns)
                    continue
                records = list(map(self.fields.members, rows))
                learner.learn(records)
                most = block_rows(len(self.fields.names))
                for start in range(0, len(records), most):
                    some = records[start : start + most]
                    yield RowRun.of(len(some), _as_columns(some))
            if height := max(map(len, fast_path.bypassed.values()), default=0):
                self.outline.count_rows(height)
                yield RowRun.of(height, fast_path.bypassed)
            self.finished = tree.finished

    def left_out(self) -> tuple[Notice, ...]:
        names = self.outline.outside()
        if not names or not self.outline.row:
            return ()
        shown = ", ".join(f"<{name}>" for name in names[:_NAMES_SHOWN]) + (", …" if names[_NAMES_SHOWN:] else "")
        message = f"Each <{self.outline.row.name}> is a row. What stands outside the rows is left out: {shown}."
        return (Notice(Problem("outside-the-rows", message, "Choose another row tag to read it.", setting="row_tag")),)


def _as_columns(records: list[dict[Member, Any]]) -> dict[Member, Sequence[str]]:
    members = dict.fromkeys(chain.from_iterable(records))
    return {member: _texts([record.get(member) or "" for record in records]) for member in members}


def _texts(cells: list[Any]) -> list[str]:
    if {list, dict}.isdisjoint(map(type, cells)):
        return cells
    return [cell if isinstance(cell, str) else msgspec.json.encode(cell).decode() for cell in cells]


def as_cells(runs: list[RowRun], height: int, names: dict[Member, str], notices: tuple[Notice, ...] = ()) -> Cells:
    """The first `height` rows. A cell of white space alone is null, since that is how indented XML writes nothing."""
    members = list(names)
    groups = (members[start : start + _COLUMNS_AT_ONCE] for start in range(0, len(members), _COLUMNS_AT_ONCE))
    found = chain.from_iterable(_split_columns(runs, height, group) for group in groups)
    columns = dict(zip(fields_for(names.values()), found, strict=True))
    return Cells(columns=columns, height=height, span=height, notices=notices)


def _split_columns(runs: list[RowRun], height: int, members: list[Member]) -> list[pl.Series]:
    texts = ("".join(run.columns.get(member) or _NUL * run.height for run in runs) for member in members)
    frame = pl.DataFrame({str(place): [text] for place, text in enumerate(texts)})
    frame = frame.select(pl.all().str.split(_NUL).explode().head(height))
    frame = frame.select(pl.when(pl.all().str.strip_chars_start() != "").then(pl.all()))
    enforce_cell_size(frame)
    return frame.get_columns()
