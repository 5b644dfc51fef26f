"""Turn columns such as months into rows. The step names the columns to keep, so a new month follows by itself.

Team   Jan  Feb        Team   Name  Value        Team   Q1 Hours  Q1 Cost        Team   Name  Hours  Cost
Sales  10   12    →    Sales  Jan   10           Sales  10        900       →    Sales  Q1    10     900
                       Sales  Feb   12
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Annotated, Self

import msgspec
import polars as pl

from ingest import blocks
from ingest.blocks import Cells, Field, Notice
from ingest.names import pair_names
from ingest.problems import Problem
from ingest.steps.cells import (
    StepColumn,
    columns_for,
    columns_of,
    end_to_end,
    enforce_growth,
    holding_headers,
    new_field,
    refuse_taken_headers,
    with_columns,
)
from ingest.steps.fields import Header, about
from ingest.steps.new_columns import find_new
from ingest.steps.step import IncomingRows, Step, listed
from ingest.steps.total_columns import Group, Verdict, find_totals

_BETWEEN_WORDS = " \t\n_-.:/,"
_MOST_NEW_NOTICED = 20
_Groups = dict[tuple[str, int], dict[str, Field]]
"""The columns of each group by measure. A group is known by its label, and by its number if the label is repeated."""


@dataclass(frozen=True)
class _Arrangement:
    """Which of the file's columns stay, and where each of the others goes."""

    kept: frozenset[str]
    fields: list[Field]
    """All the columns that were known before the first block."""
    most_rows: int
    left_out: tuple[Field, ...]
    """The columns that make no rows, since they are totals, the step names them, or there is a question about them."""
    new: tuple[Field, ...]
    """The columns that become rows for the first time, and continue no series."""
    question: Problem | None


class ColumnsIntoRows(Step, frozen=True, tag="columns_into_rows"):
    """The step that makes a row for each column that is not kept, or for each group of such columns."""

    keep: Annotated[
        tuple[str, ...], about("Columns to keep", "All the others become rows, in later files too.", "columns")
    ]
    names_to: Annotated[Header, about("Column for the headers", "For example, Month.", "headers")] = "Name"
    values_to: Annotated[Header, about("Column for the values", "For example, Amount.", "headers")] = "Value"
    measures: Annotated[
        tuple[Header, ...],
        about(
            "Repeating columns",
            "For groups such as Q1 Hours, Q1 Cost, Q2 Hours: the words that begin or end the headers, here Hours and "
            "Cost. Each becomes a column, in place of the one for the values.",
            "headers",
        ),
    ] = ()
    keep_empty: Annotated[bool, about("Keep empty cells", "Make a row even where there is no value.")] = False
    leave_out: Annotated[
        tuple[Header, ...],
        about(
            "Totals to leave out",
            "Total columns or groups that should not become rows. It is fine if a file lacks them.",
        ),
    ] = ()
    not_totals: Annotated[
        tuple[Header, ...],
        about("Not totals", "Columns or groups that should become rows, though they look like totals or are new."),
    ] = ()

    title = "Columns into rows"

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        which = f"Keep {listed(self.keep)}, and turn the other columns" if self.keep else "Turn all columns"
        values = listed(self.measures or [self.values_to])
        sentence = f"{which} into rows: their headers go into {self.names_to}, and their values into {values}."
        sentence += f" Leave out {listed(self.leave_out)}." if self.leave_out else ""
        return sentence + (f" Treat {listed(self.not_totals)} as data, not as a total." if self.not_totals else "")

    def start(self, rows: IncomingRows) -> _Arrangement:
        """Find the columns that stay. A column that a step added, such as the file's name, is always among them."""
        kept, fields = {each.key for each in rows.fields(self.keep)}, rows.all_fields()
        kept |= {each.key for each in fields if each.made_from == ()}
        groups = self._groups(each for each in fields if each.key not in kept)
        if rows.whole_file and (missing := [m for m in self.measures if not any(m in g for g in groups.values())]):
            message, fix = "The file lacks the columns that a step needs.", "Change or remove the step."
            raise self.refusal(Problem("step-column-missing", message, fix, column=missing[0]))
        width = len(kept) + 1 + max(len(self.measures), 1)
        most_rows = max(min(blocks.BLOCK_ROWS, blocks.BLOCK_CELLS // width) // max(len(groups), 1), 1)
        labelled = [(label, columns) for (label, _), columns in groups.items()]
        unwanted, wanted = _positions(self.leave_out, labelled), _positions(self.not_totals, labelled)
        later_rows = rows.blocks() if rows.whole_file else None
        verdicts = find_totals(labelled, rows.reader.sample, later_rows, unwanted | wanted)
        unlike, alike = find_new(labelled, rows, {*unwanted, *wanted, *verdicts})
        left_out = tuple(each for at in sorted({*unwanted, *verdicts, *unlike}) for each in labelled[at][1].values())
        new = tuple(each for at in alike[:_MOST_NEW_NOTICED] for each in labelled[at][1].values())
        doubts = chain(
            (self._ask_about_new(labelled[at]) for at in unlike),
            (self._ask(labelled[at], verdict) for at, verdict in verdicts.items() if verdict != Verdict.TOTAL),
        )
        return _Arrangement(frozenset(kept), fields, most_rows, left_out, new, next(doubts, None))

    def totals_in(self, cells: Cells) -> list[tuple[Group, Verdict]]:
        """Return the groups that are or may be totals, going by these rows alone. `keep` has to hold exact keys."""
        groups = self._groups(each for each in cells.columns if each.key not in self.keep and each.made_from != ())
        labelled = [(label, columns) for (label, _), columns in groups.items()]
        return [(labelled[at], verdict) for at, verdict in find_totals(labelled, cells).items()]

    def _ask(self, group: Group, verdict: Verdict) -> Problem:
        why = (
            "it is not their sum in every row"
            if verdict == Verdict.DOES_NOT_ADD_UP
            else "the rows do not show whether it is"
        )
        message = f"A column looks like a total of the others that become rows, but {why}."
        fix = f"Change the step: name {name_of(group)} under “Totals to leave out”, or under “Not totals” to load it."
        problem = Problem("step-possible-total", message, fix, column=next(iter(group[1].values())).key)
        return self.refusal(problem).problems[0]

    def _ask_about_new(self, group: Group) -> Problem:
        message = "This column is new, and is unlike the others that become rows."
        fix = "Change the step: add it to “Columns to keep”, or name it under “Not totals” to turn it into rows."
        problem = Problem("step-new-column", message, fix, column=next(iter(group[1].values())).key)
        return self.refusal(problem).problems[0]

    def question(self, carry: _Arrangement) -> Problem | None:
        """Return the question about the first group that is new and unlike the others, or that may be a total."""
        return carry.question

    def answers(self, question: Problem) -> dict[str, Self]:
        """Return the step with a new column kept, and the step with it turned into rows."""
        if question.code != "step-new-column" or not (key := question.column):
            return {}
        label, _ = self._label_and_measure(key) or ("", "")
        return {
            "Keep it as a column": msgspec.structs.replace(self, keep=(*self.keep, key)),
            "Turn it into rows": msgspec.structs.replace(self, not_totals=(*self.not_totals, label or key)),
        }

    def most_rows(self, carry: _Arrangement) -> int:
        """Return how many rows a block may have, so that those made from them fit in a block too."""
        return carry.most_rows

    def apply(self, cells: Cells, carry: _Arrangement) -> tuple[Cells, _Arrangement]:
        """Return a row for each row and group, in that order."""
        fields, known = _fields_in_use(cells, carry)
        groups = self._groups(each for each in fields if each.key not in carry.kept)
        moved = {each.key for group in groups.values() for each in group.values()}
        staying = columns_for(cells, [each for each in fields if each.key not in moved])
        stacks = [self._stack(cells, groups, measure) for measure in self.measures or [self.values_to]]
        enforce_growth(cells, pl.repeat(len(groups), cells.height, eager=True), len(staying) + 1 + len(stacks))

        made = pl.int_range(cells.height * len(groups), dtype=pl.UInt32, eager=True)
        row, group = made // max(len(groups), 1), made % max(len(groups), 1)
        in_stack = group * cells.height + row
        if not (self.keep_empty and len(fields) == len(known)):
            is_wanted = self._is_wanted(stacks, groups, known, group, in_stack)
            row, group, in_stack = (each.filter(is_wanted) for each in (row, group, in_stack))

        labels = pl.Series([label or None for label, _ in groups], dtype=pl.String).gather(group)
        named = (each for each in fields if each.key in moved)
        names = StepColumn(holding_headers(Field(self.names_to, self.names_to), named), labels)
        new = [names, *(each.gather(in_stack) for each in stacks)]
        refuse_taken_headers(self, new, staying)
        notices = () if carry.question else self._notices(cells, carry)
        repeated = with_columns(replace(cells, notices=(*cells.notices, *notices)), staying).take(row)
        return with_columns(repeated, [*columns_of(repeated).values(), *new]), carry

    def _notices(self, cells: Cells, carry: _Arrangement) -> Iterator[Notice]:
        """Yield a notice for each column that is left out or new, with the number of its values in the block."""
        message = "This column is a total, so its values are left out."
        fix = "To load them, open the step and move the column from “Totals to leave out” to “Not totals”."
        yield from _notice_for_each(columns_for(cells, carry.left_out), Problem("total-column-skipped", message, fix))
        message = "This column is new, and its values become rows like those of the others."
        fix = "If it should stay a column, open the step and add it to “Columns to keep”."
        yield from _notice_for_each(columns_for(cells, carry.new), Problem("new-column-into-rows", message, fix))

    def _is_wanted(
        self, stacks: list[StepColumn], groups: _Groups, known: set[str], group: pl.Series, in_stack: pl.Series
    ) -> pl.Series:
        """Tell for each row that could be made whether it has a value, or is to be kept although it is empty."""
        is_wanted = pl.select(pl.any_horizontal(each.values.is_not_null() for each in stacks)).to_series()
        is_wanted = is_wanted.gather(in_stack)
        if self.keep_empty:  # A column without a header is only in the blocks in which it has a value.
            is_wanted |= pl.Series([any(f.key in known for f in g.values()) for g in groups.values()]).gather(group)
        return is_wanted

    def _groups(self, fields: Iterable[Field]) -> _Groups:
        """Sort columns into groups. A column that has none of the measures in its header is in no group, and stays."""
        groups: _Groups = {}
        copies: dict[tuple[str, str], int] = {}
        for each in fields:
            if found := self._label_and_measure(each.header):
                label, measure = found
                copies[found] = copies.get(found, 0) + 1
                groups.setdefault((label, copies[found]), {})[measure] = each
        return groups

    def _label_and_measure(self, header: str) -> tuple[str, str] | None:
        if not self.measures:
            return header, self.values_to
        header = header.strip()
        for measure in sorted(self.measures, key=len, reverse=True):
            if header[-len(measure) :].casefold() == measure.casefold():
                return header[: -len(measure)].rstrip(_BETWEEN_WORDS), measure
            if header[: len(measure)].casefold() == measure.casefold():
                return header[len(measure) :].lstrip(_BETWEEN_WORDS), measure
        return None

    def _stack(self, cells: Cells, groups: _Groups, measure: str) -> StepColumn:
        """Return one measure's cells, group after group. They are empty for a group that lacks the measure."""
        fields = [group.get(measure, Field("", measure)) for group in groups.values()]
        field = new_field(measure, (each for each in fields if each.key))
        if not fields:
            return StepColumn(field, pl.Series(dtype=pl.String))
        return end_to_end(columns_for(cells, fields), field)


def name_of(group: Group) -> str:
    """Return the name by which a step knows a group: its label, or if it has none, the key of its first column."""
    label, columns = group
    return label or next(iter(columns.values())).key


def _fields_in_use(cells: Cells, carry: _Arrangement) -> tuple[list[Field], set[str]]:
    """Return the columns that are not left out, and the keys of those among them that were known from the start."""
    known = {each.key for each in carry.fields}
    fields = [*carry.fields, *(each for each in cells.columns if each.key not in known)]
    left_out = {each.key for each in carry.left_out}
    fields = [each for each in fields if each.key not in left_out]
    return fields, known - left_out


def _positions(names: Sequence[str], groups: Sequence[Group]) -> set[int]:
    """Return the positions of the groups that have these names. A name that is repeated in the file counts for all."""
    own = [name_of(group) for group in groups]
    paired = pair_names(((str(at), name) for at, name in enumerate(names)), ((name, name) for name in own))
    return {at for at, name in enumerate(own) if name in paired.values()}


def _notice_for_each(columns: Iterable[StepColumn], problem: Problem) -> Iterator[Notice]:
    for each in columns:
        if count := each.values.count():
            yield Notice(replace(problem, column=each.field.key), count)
