"""What several steps do to a block: read a column, put new columns in the place of old ones, and repeat rows."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from ingest import limits
from ingest.blocks import HEADER_OF, Cells, Field
from ingest.column_types import as_text
from ingest.column_types.series import all_null
from ingest.names import fold
from ingest.problems import Problem
from ingest.steps.step import Step


@dataclass(frozen=True)
class StepColumn:
    """The cells of one column of a block, with where each of them stands in the file."""

    field: Field
    values: pl.Series
    has_numbers: bool = False
    """See `Cells.numbers`."""
    rows_down: pl.Series | None = None
    """See `Cells.rows_down`."""
    file_headers: pl.Series | None = None
    """See `Cells.file_headers`."""

    def as_text(self) -> "StepColumn":
        """Return the column as text whose type is yet to be inferred, even if the file declares one."""
        has_numbers = self.has_numbers or self.values.dtype.is_numeric()
        field = replace(self.field, type=None, nullable=None)
        return replace(self, field=field, values=as_text(self.values), has_numbers=has_numbers)

    def changed_to(self, values: pl.Series) -> "StepColumn":
        """Return the column with other values in the same cells."""
        return replace(self, field=replace(self.field, made_from=self.field.parents), values=values)

    def moved_to(self, field: Field) -> "StepColumn":
        """Return the cells as those of another column. They still point to where they stand in the file."""
        return replace(self, field=field, file_headers=self.headers_in_file())

    def gather(self, positions: pl.Series) -> "StepColumn":
        """Return the cells at these positions. A null position gives an empty cell."""
        return replace(
            self,
            values=self.values.gather(positions),
            rows_down=None if self.rows_down is None else self.rows_down.gather(positions),
            file_headers=None if self.file_headers is None else self.file_headers.gather(positions),
        )

    def headers_in_file(self) -> pl.Series:
        """Return the header of the file's column in which each cell stands."""
        if self.file_headers is not None:
            return self.file_headers
        return repeated(self.field.header or self.field.key, len(self.values))

    def rows_in_file(self, rows: pl.Series) -> pl.Series:
        """Return the number of the file's row in which each cell stands, given the numbers of the block's rows."""
        return rows if self.rows_down is None else rows + self.rows_down.fill_null(0)


def repeated(text: str | None, height: int) -> pl.Series:
    """Return a column that has the same text in every row."""
    return pl.Series([text], dtype=pl.String).new_from_index(0, height)


def columns_of(cells: Cells) -> dict[str, StepColumn]:
    """Return the block's columns by key."""
    return {
        each.key: StepColumn(
            each, values, each.key in cells.numbers, cells.rows_down.get(each.key), cells.file_headers.get(each.key)
        )
        for each, values in cells.columns.items()
    }


def columns_for(cells: Cells, fields: Iterable[Field]) -> list[StepColumn]:
    """Return these columns of the block. One that it lacks, as a block of JSON records may, is empty."""
    present, nothing = columns_of(cells), all_null(pl.String(), cells.height)
    return [present.get(each.key) or StepColumn(replace(each, type=None), nothing) for each in fields]


def text_column(cells: Cells, field: Field) -> StepColumn:
    """Return one column of the block, as text."""
    return columns_for(cells, [field])[0].as_text()


def new_field(header: str, parents: Iterable[Field]) -> Field:
    """Return the field of a column whose values come from these columns."""
    return Field(header, header, made_from=parents_of(parents))


def parents_of(fields: Iterable[Field]) -> tuple[str, ...]:
    """Return the `made_from` of a column whose values come from these columns."""
    return tuple(dict.fromkeys(key for each in fields for key in each.parents))


def holding_headers(field: Field, columns: Iterable[Field]) -> Field:
    """Return the field as that of a column whose values are the headers of these columns."""
    headers = (HEADER_OF + key.removeprefix(HEADER_OF) for key in parents_of(columns))
    return replace(field, made_from=tuple(dict.fromkeys((field.key, *headers))))


def with_columns(cells: Cells, columns: Collection[StepColumn]) -> Cells:
    """Return the block with these columns and no others."""
    return replace(
        cells,
        columns={each.field: each.values for each in columns},
        numbers=frozenset(each.field.key for each in columns if each.has_numbers),
        rows_down={each.field.key: each.rows_down for each in columns if each.rows_down is not None},
        file_headers={each.field.key: each.file_headers for each in columns if each.file_headers is not None},
    )


def with_changed(cells: Cells, changed: Iterable[StepColumn]) -> Cells:
    """Return the block with each of these columns in the place of the one that has its key."""
    return with_columns(cells, (columns_of(cells) | {each.field.key: each for each in changed}).values())


def with_new(
    step: Step, cells: Cells, new: Sequence[StepColumn], old: Sequence[Field] = (), keep: bool = False
) -> Cells:
    """Return the block with new columns in the place of the old ones, or after them with `keep`, or else last."""
    columns, keys = list(columns_of(cells).values()), {each.key for each in old}
    place = max((place + 1 for place, each in enumerate(columns) if each.field.key in keys), default=len(columns))
    before = [each for each in columns[:place] if keep or each.field.key not in keys]
    refuse_taken_headers(step, new, [*before, *columns[place:]])
    return with_columns(cells, [*before, *new, *columns[place:]])


def refuse_taken_headers(step: Step, new: Sequence[StepColumn], others: Sequence[StepColumn]) -> None:
    """Raise a Refusal if a new column has the header of another column, or if there are too many columns."""
    limits.COLUMNS.enforce(len(new) + len(others))
    taken = {fold(each.field.key) for each in others}
    for key in (each.field.key for each in new):
        if fold(key) in taken:
            message = "A step adds a column with the same header as an existing one."
            raise step.refusal(Problem("step-header-taken", message, "Give the new column another header.", column=key))
        taken.add(fold(key))


def end_to_end(columns: Sequence[StepColumn], field: Field) -> StepColumn:
    """Return the cells of several columns, one column after the other. They are text unless all have one type."""
    if len({(each.field.type, each.values.dtype) for each in columns}) > 1:
        columns = [each.as_text() for each in columns]
    is_moved = any(each.rows_down is not None for each in columns)
    return StepColumn(
        replace(field, type=columns[0].field.type),
        pl.concat([each.values for each in columns], rechunk=True),
        any(each.has_numbers for each in columns),
        pl.concat([_rows_down(each) for each in columns]) if is_moved else None,
        pl.concat([each.headers_in_file() for each in columns], rechunk=True),
    )


def _rows_down(column: StepColumn) -> pl.Series:
    return pl.zeros(len(column.values), pl.Int64, eager=True) if column.rows_down is None else column.rows_down


def stacked(held: Cells, block: Cells) -> Cells:
    """Return the block with rows that were held back from the one before it on top."""
    fields = list({each.key: each for each in (*held.columns, *block.columns)}.values())
    columns = []
    for pair in zip(columns_for(held, fields), columns_for(block, fields), strict=True):
        joined = end_to_end(pair, pair[0].field)
        is_moved = any(each.file_headers is not None for each in pair)
        columns.append(joined if is_moved else replace(joined, file_headers=None))
    return replace(
        with_columns(block, columns),
        height=held.height + block.height,
        rows=pl.concat([held.row_numbers(), block.row_numbers()]),
        places=pl.concat([held.row_places(), block.row_places()]),
        unknown={
            key: pl.concat([or_false(each.unknown.get(key), each.height) for each in (held, block)])
            for key in {*held.unknown, *block.unknown}
        },
    )


def or_false(marks: pl.Series | None, height: int) -> pl.Series:
    """Return the marks of a block's rows, or false for every row if there are none."""
    return pl.repeat(False, height, eager=True) if marks is None else marks


def enforce_growth(cells: Cells, counts: pl.Series, width: int) -> None:
    """Raise a Refusal if turning each row into so many would make too many cells from one row of the file."""
    if int(counts.sum()) * width > limits.STEP_CELLS.value:
        made = pl.DataFrame({"row": cells.row_numbers(), "count": counts.cast(pl.Int64)}).group_by("row").sum()
        limits.STEP_CELLS.enforce(made.select(pl.max("count")).item() * width)


def is_blank(values: pl.Series) -> pl.Series:
    """Tell for each cell whether it is empty or holds nothing but spaces."""
    return (values.str.strip_chars() == "").fill_null(True) if values.dtype == pl.String else values.is_null()


def empty_as_null(text: pl.Series) -> pl.Series:
    """Return the text with null for each empty cell, as readers give it."""
    is_empty = text == ""
    return text.set(is_empty.fill_null(False), None) if is_empty.any() else text
