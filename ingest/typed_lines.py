"""Splitting a line that a person has typed over one which could not be split, such as `7,"Hull, UK",31`."""

from dataclasses import dataclass
from typing import Self

from ingest.findings import Findings
from ingest.formats.delimited.dialect import Dialect
from ingest.formats.delimited.grammar import fault_of, grammar_of
from ingest.formats.delimited.splitting import split
from ingest.options import DELIMITED
from ingest.problems import Problem, Refusal, counted


@dataclass(frozen=True)
class LineFormat:
    """How the lines of one delimited file become the cells of its columns."""

    dialect: Dialect
    keys: tuple[str, ...]

    @classmethod
    def of(cls, findings: Findings, line: str) -> Self | None:
        """Return the format of this line, or None if more than a delimiter stands between it and its cells.

        That is so for steps, for several files, whose columns may differ in order, and for text that is lined up.
        """
        options = findings.options
        if options.format not in DELIMITED or findings.effects or any(part.source for part in findings.parts):
            return None
        if options.breaks or not options.delimiter or options.delimiter == " " or " | " in line:
            return None
        quote = options.quote or ""
        escape = "" if options.escape == quote else options.escape or ""
        dialect = Dialect(delimiter=options.delimiter, quote=quote, escape=escape, formulas='"=""' in line)
        return cls(dialect, tuple(column.key for column in findings.schema.columns))

    def cells(self, line: str, row: int) -> dict[str, str | None]:
        """Return the line's cells by key, or raise a Refusal unless it has exactly one for each column."""
        data, width = self.dialect.to_plain(f"{line.rstrip(chr(10))}\n".encode(errors="replace")), len(self.keys)
        record, *more = grammar_of(self.dialect).records(data)
        count = len(record.cells or ())
        if not more and count == width and not fault_of(record, width):
            return dict(zip(self.keys, split(data, self.dialect, width).frame.row(0), strict=True))
        if more:
            message, fix = "This is more than one row.", "Mend the file itself to add rows."
        elif record.cells is None or record.doubtful:
            message, fix = "A quote in this line is not closed.", "Close it, or take it out."
        else:
            message = f"This line has {counted(count, 'cell')}, and the file has {counted(width, 'column')}."
            fix = "Put quotes around a value that holds the delimiter, or add or take out delimiters."
        raise Refusal(Problem("line-does-not-fit", message, fix, row=row))
