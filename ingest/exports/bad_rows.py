"""Bad rows as a CSV file that can be mended and uploaded again as it is."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import polars as pl

from ingest import exports, parts
from ingest.blocks import UNKNOWN_CELL, Cells, Reader
from ingest.column_types.series import null_unless
from ingest.exports import conventions_note
from ingest.findings import Findings, Part
from ingest.fixes import RowId
from ingest.formats.wrapping import transformed
from ingest.options import DELIMITED, XML
from ingest.schema import Column, Edit
from ingest.storage import StoragePath
from ingest.types import NUMBERS, STRING

REASON = "Why it was set aside"
"""The header of the first column, which an upload leaves out."""
UNSPLIT = "unsplit text"  # No physical name has a space.
IN_PLACE = "in place"
"""Names the column that tells whether each cell of a bad row can be trusted to stand under its own header."""
UNKNOWN_MARK = "[VALUE NEEDED]"
"""Begins each cell that a step could not tell. No step is applied to an upload of bad rows, so it has to say so."""

_KEY_CLASHES = ("repeated-key", "key-exists")


def stream_bad_rows(folder: StoragePath, findings: Findings) -> Iterator[bytes]:
    """Return a check's bad rows as CSV, in chunks. Nothing is masked, so they are for the uploader alone."""
    columns = cell_columns(findings)
    return as_csv(batches(folder, findings, columns), columns, note_for(folder, findings, columns))


def conventions(folder: StoragePath, findings: Findings) -> dict[str, Edit]:
    """Return edits, by key, under which each cell of a bad row means what it did in its own file."""
    columns = findings.schema.included
    edits = {column.key: Edit.keeping(column.reading) for column in columns}
    for column in columns:  # The shown spelling has no mark where a workbook or a document had true numbers.
        edits[column.key] |= Edit(decimal_mark=Edit.keeping(findings.reading_of(column)).decimal_mark)
    unmarked = [each.key for each in columns if each.type.name in NUMBERS and not edits[each.key].decimal_mark]
    for key in _with_true_fractions(folder, findings, unmarked):
        edits[key] |= Edit(decimal_mark=".")
    for question in findings.questions:
        edits.pop(question.key, None)
    return {key: edit for key, edit in edits.items() if edit.given()}


def _with_true_fractions(folder: StoragePath, findings: Findings, keys: Collection[str]) -> list[str]:
    """Return those of the keys under which a bad row has a true number with a fraction, which is kept as `1.234`."""
    if not keys or findings.options.format in (*DELIMITED, *XML):
        return []
    cells = (
        pl.col("cells").list.get(place, null_on_oob=True).str.contains(r"^-?[0-9]+\.[0-9]+$").any().alias(str(place))
        for place, column in enumerate(findings.schema.columns)
        if column.key in keys
    )
    found = parts.read_bad_rows(folder, findings).select(cells).collect(engine="streaming")
    return [findings.schema.columns[int(each.name)].key for each in found if each.item()]


def note_for(folder: StoragePath, findings: Findings, columns: Sequence[Column]) -> str:
    """Return the note that says how the file wrote these columns' numbers and dates."""
    edits = conventions(folder, findings)
    by_header = {column.header: edits[column.key] for column in columns if column.key in edits}
    return conventions_note.write(by_header, unsettled={question.kind for question in findings.questions})


def cell_columns(findings: Findings) -> list[Column]:
    """Return the file's columns, and the one that was added for its name, as text under their own headers."""
    own = [column for column in findings.schema.included if column.header != REASON]
    return [replace(column, type=STRING, display_name=column.header) for column in own]


def batches(
    folder: StoragePath, findings: Findings, columns: Sequence[Column], without: Collection[RowId] = ()
) -> Iterator[pl.DataFrame]:
    """Yield the reason, the cells by physical name, the text of a row that could not be split, and `IN_PLACE`."""
    places = {column.key: place for place, column in enumerate(findings.schema.columns)}

    def cell(column: Column, part: Part) -> pl.Expr:
        written = pl.col("cells").list.get(places[column.key], null_on_oob=True)
        if column.header == findings.options.file_name_column:  # A row that could not be split has no cell for it.
            written = written.fill_null(pl.lit(part.origin.file or part.source or None, pl.String))
        if column.header == findings.options.sheet_name_column:
            written = written.fill_null(pl.lit(part.origin.sheet or None, pl.String))
        marked = pl.concat_str(pl.lit(UNKNOWN_MARK), written, separator=" ", ignore_nulls=True)
        return pl.when(pl.col("unknown").list.contains(column.key)).then(marked).otherwise(written).alias(column.name)

    is_elsewhere = pl.col("cell_row") != pl.col("row")
    faulty = pl.when(is_elsewhere).then(pl.format("{} (row {})", "column", "cell_row")).otherwise("column")
    said = pl.concat_str(faulty, "message", separator=": ", ignore_nulls=True)
    unknown_keys = pl.col("key").filter(pl.col("code") == UNKNOWN_CELL.code)
    place = pl.concat_str(
        pl.col("source").replace("", None), pl.format("row {}", "row"), separator=", ", ignore_nulls=True
    )
    for part in (part for part in findings.parts if part.bad_file):
        one = replace(findings, parts=(part,))
        by_row = parts.read_problems(folder, one).group_by(*parts.ROW)
        reasons = by_row.agg(said.str.join(" ").alias(REASON), unknown_keys.alias("unknown"))
        rows = parts.without_rows(_judged(folder, one), without)
        rows = rows.join(reasons, on=list(parts.ROW), how="left").sort(*parts.ROW)
        reason = pl.format("{}: {}", place, REASON).alias(REASON)
        cells = [cell(column, part) for column in columns]
        yield rows.select(reason, *cells, pl.col("text").alias(UNSPLIT), IN_PLACE).collect()


def problems(folder: StoragePath, findings: Findings) -> pl.LazyFrame:
    """Return what `parts.read_problems` does, with `IN_PLACE` for each problem's row."""
    frames = []
    for part in (part for part in findings.parts if part.bad_file):
        one = replace(findings, parts=(part,))
        rows = _judged(folder, one).select(*parts.ROW, IN_PLACE)
        frames.append(
            parts.read_problems(folder, one).join(rows, on=list(parts.ROW), how="left", maintain_order="left")
        )
    return pl.concat(frames) if frames else parts.read_problems(folder, findings).with_columns(**{IN_PLACE: False})


def _judged(folder: StoragePath, one_part: Findings) -> pl.LazyFrame:
    """Return the bad rows of one part, with `IN_PLACE`.

    A row that is short, unsplit or failed a type may hold any column's value in any cell. So a row is in place only if
    nothing but its key is wrong with it, and its last cell is filled, which shows that it was not short. If a step has
    made that cell, it shows nothing.
    """
    origins = [one_part.columns[column.key].made_from for column in one_part.schema.columns]
    added = one_part.options.file_name_column
    own = [
        place for place, column in enumerate(one_part.schema.columns) if origins[place] != () and column.header != added
    ]
    last = max(own, default=0)
    only_key = pl.col("code").is_in(_KEY_CLASHES).all().alias(IN_PLACE)
    faults = parts.read_problems(folder, one_part).group_by(*parts.ROW).agg(only_key)
    is_whole = pl.col("cells").list.get(last, null_on_oob=True).is_not_null() & (not any(origins[last:]))
    rows = parts.read_bad_rows(folder, one_part).join(faults, on=list(parts.ROW), how="left")
    return rows.with_columns(pl.col(IN_PLACE) & is_whole)


def as_csv(rows: Iterator[pl.DataFrame], columns: Sequence[Column], note: str = "") -> Iterator[bytes]:
    """Yield batches of bad rows as CSV, with the note after each reason.

    Unsplit text goes in a cell past the last header, so that its row stays bad until it is mended.
    """
    reason, unsplit = (Column(key=n, header=n, name=n, display_name=n, type=STRING) for n in (REASON, UNSPLIT))
    yield from exports.stream([], [reason, *columns], "csv")
    for batch in rows:
        noted = batch.with_columns(pl.col(REASON) + f" {note}") if note else batch
        written = [reason, *columns, unsplit] if batch[UNSPLIT].count() else [reason, *columns]
        yield from islice(exports.stream([noted], written, "csv"), 1, None)  # The first chunk is the header.


def as_downloaded(reader: Reader) -> Reader:
    """Return a reader of a download in which the cells that still have `UNKNOWN_MARK` are unknown again.

    It refuses rows whose note says something else than the sample's, by which the whole file is read.
    """
    return transformed(transformed(reader, _unmarked), partial(_noted_alike, _notes(reader.sample)))


def noted_conventions(reader: Reader) -> conventions_note.Conventions:
    """Return how a download says that its numbers and dates are written.

    A spreadsheet that saves it with semicolons may have turned its decimal points into commas, so those do not count.
    """
    noted = conventions_note.read(_notes(reader.sample))
    for said in (noted.of_file, *noted.by_header.values()):
        if reader.options.delimiter == ";" and said.get("decimal_mark") == ".":
            del said["decimal_mark"]
    return noted


def _notes(cells: Cells) -> set[str]:
    reasons = (values for field, values in cells.columns.items() if field.key == REASON)
    return {note for each in reasons for note in conventions_note.notes_in(each)}


def _noted_alike(in_sample: set[str], cells: Cells) -> Cells:
    if conventions_note.read(in_sample | _notes(cells)) != conventions_note.read(in_sample):
        raise conventions_note.mixed_downloads()
    return cells


def _unmarked(cells: Cells) -> Cells:
    for field, values in cells.columns.items():
        if values.dtype == pl.String and (marked := values.str.contains(UNKNOWN_MARK, literal=True)).any():
            rest = values.str.replace(UNKNOWN_MARK, "", literal=True).str.strip_chars()
            values = null_unless(rest, rest != "").zip_with(marked.fill_null(False), values)
            cells = replace(cells, columns=cells.columns | {field: values})
            cells = cells.with_unknown(field.key, marked.fill_null(False))
    return cells
