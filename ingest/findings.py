"""What checking a file found. All of it can be stored with msgspec."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ingest.blocks import Choice, Field, Notice, Origin, StepEffect
from ingest.column_rules import RuleWarning
from ingest.fixes import Fix
from ingest.options import Options
from ingest.outline import Outline, Total
from ingest.problems import Problem, Refusal, counted
from ingest.schema import Column, Edit, Schema
from ingest.types import ColumnType, Reading


@dataclass(frozen=True)
class Misfit:
    """A value as the file has it, with the number of its row. Most are examples of what does not fit a type."""

    row: int
    value: str


@dataclass(frozen=True)
class Answer:
    """One of the ways to settle a question."""

    choice: str
    """The value to give the question's setting."""
    meaning: str
    """What the question's value then means, such as `3 April 2024`."""
    setting: str = ""
    """The setting that takes `choice`, where that is not the question's own."""


@dataclass(frozen=True)
class Question:
    """A doubt that the file does not settle. `kind` names the field of Edit, and of Options, that does."""

    key: str
    column: str
    kind: str
    message: str
    value: str
    answers: tuple[Answer, ...]
    row: int | None = None
    """It is set if the question is whether this row is data. The question is then about no column."""
    sheet: str = ""
    """The sheet of that row, in a workbook."""

    @property
    def problem(self) -> Problem:
        """The question as a problem, for the interfaces that cannot ask it."""
        if self.row is not None:
            if not self.answers:  # A row's number would mean that row in each of the files.
                return Problem("open-question", self.message, "Load this file by itself, to keep or leave out the row.")
            fix = f"Keep row {self.answers[0].choice} if it is data, or else leave it out."
            return Problem("open-question", self.message, fix, setting=self.kind)
        column, value = (self.column, self.value) if self.key else (None, None)
        fix = "Choose " + " or ".join(f"{answer.choice!r} for {answer.meaning}" for answer in self.answers) + "."
        return Problem("open-question", self.message, fix, column=column, value=value, setting=self.kind)


@dataclass(frozen=True)
class Offer:
    """A one-click remedy."""

    label: str
    edit: Edit
    sets_aside: bool = False
    """It leaves some bad rows, and its label says so."""


@dataclass(frozen=True)
class Remark:
    """Why a column is as it is, or what its settings do to the rows. Cells appear only in `examples` and `offers`."""

    message: str
    examples: tuple[Misfit, ...] = ()
    offers: tuple[Offer, ...] = ()
    needs_attention: bool = False


@dataclass(frozen=True, kw_only=True)
class ColumnFindings:
    """What checking a file found in one of its columns."""

    nulls: int = 0
    misfits: int = 0
    """Values that make their row bad: wrong type, NULL where none is allowed, or a repeated key."""
    values: tuple[str, ...] = ()
    """The column's first few values, as they are written."""
    remarks: tuple[Remark, ...] = ()
    sampled_type: ColumnType | None = None
    """The type that the sample alone gave the column. None if the sample lacks it."""
    made_from: tuple[str, ...] | None = None
    """If a step made or changed the column, the keys of the columns that its values come from, however indirectly."""
    reading: Reading | None = None
    """How the cells were read, where that takes more than the spelling which the column keeps for later loads."""


@dataclass(frozen=True)
class Cause:
    """Bad rows that share a reason. `first` is the first of them."""

    first: Problem
    count: int
    key: str = ""
    """The key of the column at fault. It is empty if the whole row could not be read."""
    source: str = ""
    """The file or sheet of the first row, where several are read as one."""


@dataclass(frozen=True, kw_only=True)
class Part:
    """The files that one block left in the check's folder."""

    file: str
    """A Parquet file of the good rows. It lacks the columns that the block lacked, which are NULL."""
    rows: int
    size: int
    bad_file: str = ""
    problems_file: str = ""
    first_row: int = 0
    """Add this to the row numbers in those two files."""
    source: str = ""
    """The file or sheet that these rows are from, where several are read as one or a column holds the file's name."""
    origin: Origin = field(default_factory=Origin)
    mended: str = ""
    """If fixes changed the block, a hash of what they did to it."""

    @property
    def files(self) -> list[str]:
        """The names of all the files that the block left."""
        return [name for name in (self.file, self.bad_file, self.problems_file) if name]


@dataclass(frozen=True, kw_only=True)
class Findings:
    """What checking a file found: its columns, counts, questions, bad rows and notices."""

    complete: bool
    """False for a preview, whose figures are the sample's."""
    options: Options
    schema: Schema
    columns: dict[str, ColumnFindings]
    """What was found in each column, by its key."""
    rows: int
    """The number of good rows."""
    bad_rows: int
    skipped: int
    filtered: int = 0
    """The rows of the file that steps dropped, or combined with another row."""
    added: int = 0
    """How many more good and bad rows there are because steps turned one row of the file into several."""
    effects: tuple[StepEffect, ...] = ()
    """What each of the recipe's `all_steps` did."""
    fixed: int = 0
    """The cells that a person typed over."""
    left_out: int = 0
    """The bad rows that a person left out. They no longer count among the bad rows."""
    existing: int = 0
    """The good rows that were left out because the table has them. They no longer count among the good rows."""
    erased: int = 0
    """The good and bad rows that were taken out because they hold an erased person. They count as neither."""
    unapplied_fixes: tuple[Fix, ...] = ()
    """The fixes that did not find their cell in a bad row of the file as it is now read."""
    questions: tuple[Question, ...] = ()
    causes: tuple[Cause, ...] = ()
    notices: tuple[Notice, ...] = ()
    warnings: tuple[RuleWarning, ...] = ()
    choices: dict[str, tuple[Choice, ...]] = field(default_factory=dict)
    parts: tuple[Part, ...] = ()
    outline: Outline = field(default_factory=Outline)

    @property
    def proven_total(self) -> Total | None:
        """The file's own total, if the good rows add up to it."""
        if self.filtered or self.added:
            return None
        untouched = {key for key, found in self.columns.items() if found.made_from is None}
        return next((each for each in self._proofs() if not self.effects or untouched.issuperset(each.adds_up)), None)

    @property
    def total_before_steps(self) -> Total | None:
        """The file's own total, if the rows that went into the steps add up to it and only steps took any away."""
        return next(iter(self._proofs()), None) if self.effects else None

    def _proofs(self) -> list[Total]:
        """Return the totals that are the sum of the rows as read, last first, unless rows were set aside or fixed."""
        if not self.complete or self.bad_rows or self.fixed or self.left_out or self.existing or self.erased:
            return []
        return [each for each in reversed(self.outline.totals) if each.is_grand and not each.differs]

    @property
    def rows_in_file(self) -> int:
        """The number of rows that the file has, whatever became of them."""
        not_loaded = self.existing + self.erased + self.bad_rows + self.left_out + self.skipped + self.filtered
        return self.rows + not_loaded - self.added

    @property
    def per_cent(self) -> tuple[str, ...]:
        """The physical names of the columns whose values are shown as per cent, in their text or by a cell format."""
        formatted = {notice.problem.column for notice in self.notices if notice.problem.code == "per-cent-cells"}
        return tuple(each.name for each in self.schema.included if each.spelling.percent or each.header in formatted)

    @property
    def fields(self) -> list[Field]:
        """The schema's columns as fields, each with the type that it was given."""
        return [Field(column.key, column.header, column.type) for column in self.schema.columns]

    def reading_of(self, column: Column) -> Reading:
        """Return how the check read a column's cells, which is how any of them has to be read again."""
        used = self.columns[column.key].reading
        return used if used and used.type == column.type else column.reading

    def objections(self, skip_bad_rows: bool) -> list[Problem]:
        """Return the reasons why the good rows cannot be used yet: open questions, or else bad rows."""
        if self.questions:
            return [question.problem for question in self.questions]
        return [self.bad_rows_problem] if self.bad_rows and not skip_bad_rows else []

    @property
    def bad_rows_problem(self) -> Problem:
        """The problem that stops a load because the file has bad rows."""
        message = f"The file has {counted(self.bad_rows, 'bad row')}, so nothing is loaded."
        fix = "Correct the file, or set the bad rows aside and load the rest."
        return Problem("bad-rows", message, fix, setting="bad_rows")

    def refusal(self, problems: Iterable[Problem]) -> Refusal:
        """Return a Refusal with these problems and then the first bad row of each cause, for a caller that sees no
        findings.
        """
        return Refusal(*problems, *(cause.first for cause in self.causes))
