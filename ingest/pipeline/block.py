"""Checking one block, the unit of work: cells and a plan go in; a typed part, bad rows and tallies come out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_

import polars as pl

from ingest import parts
from ingest.blocks import UNKNOWN_CELL, Block, Cells, Field, Notice, Origin, StepEffect
from ingest.column_types import Parsed, as_text, dtype, family_of, null_words_in, parse_all
from ingest.column_types.nested import READINGS_OF_ANY_NESTED
from ingest.column_types.parsing import SPREADSHEET_ERRORS
from ingest.column_types.series import all_null, is_filled
from ingest.findings import Cause, Misfit, Part
from ingest.inference.evidence import FIRST_VALUES, shapes
from ingest.problems import Problem
from ingest.rules import Lookups, Rule, Violation
from ingest.sensitivity import Search, SensitiveRun
from ingest.storage import StoragePath
from ingest.types import DOUBLE, NUMBERS, STRING, Reading

_MOST_EXAMPLES = 200
_PER_CENT_SIGN = Problem(
    "per-cent-sign",
    "This has a per cent sign, and the column holds plain numbers.",
    "Remove the sign, or have the column read 12.5% as 0.125.",
)


@dataclass(frozen=True)
class ColumnTask:
    """What to do with one column of a block."""

    name: str
    """The physical name, or empty text for a column that is left out."""
    position: int
    reading: Reading
    is_typed: bool = False
    """The file itself gives the column this type, so it needs no parsing."""
    probes: frozenset[Reading] = frozenset()
    """Other readings whose failures are to be counted."""
    wants_first: bool = False
    """The column has had no value so far, so its first values are wanted."""
    measure: bool = False
    """Whether to note what the remarks need, such as the largest number."""

    def is_answered_by(self, done: "ColumnTask") -> bool:
        """Tell whether a block that was checked by the task `done` need not be checked again for this one."""
        alike = replace(done, probes=self.probes, wants_first=self.wants_first, measure=self.measure) == self
        return alike and self.probes <= done.probes


@dataclass(frozen=True)
class BlockPlan:
    """What to do with every block: a task for each column's key, and the rules that judge a block by itself."""

    tasks: Mapping[str, ColumnTask] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()

    def tasks_for(self, present: Iterable[Field]) -> dict[str, ColumnTask]:
        """Return the tasks for a block's columns, and for those that it lacks but a rule reads."""
        keys, judged = {each.key for each in present}, {name for rule in self.rules for name in rule.columns}
        return {key: task for key, task in self.tasks.items() if key in keys or task.name in judged}


@dataclass(frozen=True)
class Failures:
    """The values of a column that do not fit one reading."""

    count: int
    examples: list[Misfit]


@dataclass
class ColumnTally:
    """What one column showed, in one block or in all of them."""

    filled: int = 0
    """The cells that are not NULL, whether or not they fit."""
    null_words: int = 0
    errors: int = 0
    """The null words that are a spreadsheet's errors, such as #DIV/0!."""
    first: list[Misfit] = field(default_factory=list)
    failures: dict[Reading, Failures] = field(default_factory=dict)
    magnitude: float = 0
    """The largest DOUBLE, or the longest VARCHAR."""
    words_as_text: set[str] = field(default_factory=set)
    """The words such as NA that a text column keeps as they are."""

    def failed(self, reading: Reading) -> int:
        """Return how many values do not fit the reading."""
        return self.failures[reading].count if reading in self.failures else 0

    def examples(self, reading: Reading) -> tuple[Misfit, ...]:
        """Return the first values that do not fit the reading."""
        return tuple(self.failures[reading].examples) if reading in self.failures else ()


@dataclass(frozen=True, kw_only=True)
class BlockResult:
    """What checking one block gave. Its counts are those of `Cells`, and its row numbers begin within the block."""

    plan: BlockPlan
    tallies: dict[Field, ColumnTally]
    numbers: frozenset[str]
    origin: Origin
    height: int
    span: int
    skipped: int
    filtered: int
    added: int
    effects: tuple[StepEffect, ...]
    bad_rows: int
    causes: list[Cause]
    notices: tuple[Notice, ...]
    part: Part
    runs: Sequence[SensitiveRun]
    """The runs of sensitive values, if the block was searched for them."""


@dataclass(frozen=True)
class _Fault:
    """The cells of one column that make their rows bad for one reason."""

    key: str
    problem: Problem
    where: pl.Series


def check_block(
    block: Block, plan: BlockPlan, folder: StoragePath | None, found: Sequence[Violation], search: Search | None
) -> BlockResult:
    """Type a block's rows, and write the good and the bad ones into the folder.

    `found` holds what the rules across rows have found in this block, by position among its otherwise good rows.
    """
    cells = block.read()
    tasks = plan.tasks_for(cells.columns)
    written = column_cells(cells, tasks)
    parsed = parse_columns(written, tasks, cells.nested)
    typed = _typed_rows({task.name: parsed[key].values for key, task in tasks.items() if task.name}, plan, cells.height)
    faults = _faults(typed, written, parsed, _unknown_cells(cells, tasks), plan, found)
    is_bad = reduce(or_, (fault.where for fault in faults)) if faults else None
    good = typed if is_bad is None else typed.filter(~is_bad)
    bad_frames = _bad_frames(cells, plan, faults, is_bad) if folder and (faults or cells.rejects) else (None, None)
    part = parts.write(folder, good, *bad_frames) if folder else Part(file="", rows=good.height, size=0)
    return BlockResult(
        plan=plan,
        tallies=_tallies(cells, tasks, written, parsed),
        numbers=cells.numbers,
        origin=cells.origin,
        height=cells.height,
        span=cells.span,
        skipped=cells.skipped,
        filtered=cells.filtered,
        added=cells.added,
        effects=cells.effects,
        bad_rows=cells.height - good.height + len(cells.rejects),
        causes=_causes(cells, faults),
        notices=cells.notices,
        part=replace(part, source=str(cells.origin), origin=cells.origin),
        runs=search(_typed_where_plain(cells, parsed)) if search else (),
    )


def _typed_where_plain(cells: Cells, parsed: Mapping[str, Parsed]) -> Cells:
    """Return the cells with typed values in each column of nothing but dates, times or booleans.

    The search for sensitive values passes over such a column, unless its header says what it holds.
    """
    typed = {key: each.values for key, each in parsed.items() if each.misfits is None}
    plain = {key: values for key, values in typed.items() if values.dtype.is_temporal() or values.dtype == pl.Boolean}
    return replace(cells, columns={each: plain.get(each.key, text) for each, text in cells.columns.items()})


def column_cells(cells: Cells, keys: Iterable[str]) -> dict[str, pl.Series]:
    """Return the block's columns by key. One that the block lacks is all null."""
    present = {each.key: values for each, values in cells.columns.items()}
    absent = all_null(pl.String(), cells.height)
    return {key: present.get(key, absent) for key in keys}


def parse_columns(
    written: Mapping[str, pl.Series], tasks: Mapping[str, ColumnTask], nested: Sequence[pl.Series] = ()
) -> dict[str, Parsed]:
    """Return each column's cells parsed with its task's reading, by key. `nested` is that of `Cells`."""
    valid = set(map(id, nested))
    ready = {
        key
        for key, task in tasks.items()
        if task.is_typed or (id(written[key]) in valid and task.reading in READINGS_OF_ANY_NESTED)
    }
    parsed = iter(parse_all([(written[key], task.reading) for key, task in tasks.items() if key not in ready]))
    return {key: Parsed(written[key], None) if key in ready else next(parsed) for key in tasks}


def frame_of(columns: Mapping[str, pl.Series]) -> pl.DataFrame:
    """Make a frame from a list, which Polars takes three times as fast as a dict. That shows in a wide file."""
    return pl.DataFrame([values.alias(name) for name, values in columns.items()])


def _typed_rows(columns: dict[str, pl.Series], plan: BlockPlan, height: int) -> pl.DataFrame:
    if columns:
        return frame_of(columns)
    # Parquet cannot count rows without a column, so a block of empty JSON records holds one that is all NULL.
    named = [task for task in plan.tasks.values() if task.name]
    name, kind = (named[0].name, dtype(named[0].reading.type)) if named else ("empty", pl.String())
    return all_null(kind, height).to_frame(name)


def _tallies(
    cells: Cells, tasks: Mapping[str, ColumnTask], written: Mapping[str, pl.Series], parsed: Mapping[str, Parsed]
) -> dict[Field, ColumnTally]:
    probings = iter(parse_all([(written[key], probe) for key, task in tasks.items() for probe in task.probes]))
    probed = {key: [(probe, next(probings)) for probe in task.probes] for key, task in tasks.items()}
    rows, tallies, texts = cells.row_numbers(), {}, []
    for each, text in cells.columns.items():
        task = tasks.get(each.key)
        tallies[each] = _tally(task, text, rows, parsed[each.key], probed[each.key]) if task else ColumnTally()
        if task and (is_unknown := cells.unknown_in(each)) is not None:  # These are no reason to allow NULL.
            tallies[each].filled += int((is_unknown & text.is_null()).sum())
        if task is None or task.wants_first:
            tallies[each].first = _first_values(text, rows)
        if task and task.measure and task.reading.type == STRING and not task.is_typed:
            texts.append(each)
    for each, words in zip(texts, null_words_in([parsed[each.key].values for each in texts]), strict=True):
        tallies[each].words_as_text = set(words)
    return tallies


def _tally(
    task: ColumnTask, text: pl.Series, rows: pl.Series, own: Parsed, probed: Sequence[tuple[Reading, Parsed]]
) -> ColumnTally:
    tally = ColumnTally()
    for reading, (_, misfits) in (*probed, (task.reading, own)):
        if misfits is not None and own.misfits is not None and reading != task.reading:
            misfits = misfits & ~own.misfits  # What fits neither reading tells nothing about which is right.
        if misfits is not None and misfits.any():
            tally.failures[reading] = _failures(text.filter(misfits), rows.filter(misfits))
    tally.filled = len(text) - own.values.null_count() + (tally.failed(task.reading) if tally.failures else 0)
    tally.null_words = len(text) - text.null_count() - tally.filled
    if tally.null_words and text.dtype == pl.String:
        tally.errors = int(text.filter(own.values.is_null()).str.strip_chars().is_in(SPREADSHEET_ERRORS).sum())
    if task.measure and task.reading.type == DOUBLE:
        tally.magnitude = max(abs(float(str(end or 0))) for end in (own.values.min(), own.values.max()))
    elif task.measure and task.reading.type.name == "VARCHAR":
        tally.magnitude = float(str(as_text(text).str.len_chars().max() or 0))
    return tally


def _first_values(text: pl.Series, rows: pl.Series) -> list[Misfit]:
    if text.null_count() == len(text):
        return []
    if text.slice(0, FIRST_VALUES).has_nulls():
        filled = is_filled(text)
        text, rows = text.filter(filled), rows.filter(filled)
    return _misfits(text.slice(0, FIRST_VALUES), rows.slice(0, FIRST_VALUES))


def _failures(values: pl.Series, rows: pl.Series) -> Failures:
    """Count the values, and keep as examples the first distinct ones and the first of each shape."""
    if len(values) <= _MOST_EXAMPLES:
        return Failures(len(values), _misfits(values, rows))
    text = as_text(values)
    distinct = text.arg_unique()
    unlike = distinct.gather(shapes(text.gather(distinct)).arg_unique())
    picks = sorted({*distinct.head(_MOST_EXAMPLES), *unlike.head(_MOST_EXAMPLES)})
    return Failures(len(values), _misfits(text.gather(picks), rows.gather(picks)))


def _misfits(values: pl.Series, rows: pl.Series) -> list[Misfit]:
    return list(map(Misfit, rows.to_list(), as_text(values).to_list()))


def _unknown_cells(cells: Cells, tasks: Mapping[str, ColumnTask]) -> dict[str, pl.Series]:
    """Return, for each column that is loaded, the cells whose value a step could not tell."""
    marks = {each.key: cells.unknown_in(each) for each in cells.columns if each.key in tasks and tasks[each.key].name}
    return {key: where for key, where in marks.items() if where is not None and where.any()}


def _misfit_faults(key: str, cells: pl.Series, misfits: pl.Series, reading: Reading) -> list[_Fault]:
    """Return the cells that do not fit their type. A per cent sign on a number is a cause of its own."""
    complaint = family_of(reading.type).complaint(reading.type)
    if reading.type.name not in NUMBERS or reading.spelling.percent:
        return [_Fault(key, complaint, misfits)]
    has_sign = misfits & as_text(cells).str.contains(r"[0-9]\s*%\s*$").fill_null(False)
    faults = _Fault(key, _PER_CENT_SIGN, has_sign), _Fault(key, complaint, misfits & ~has_sign)
    return [fault for fault in faults if fault.where.any()]


def _faults(
    typed: pl.DataFrame,
    written: Mapping[str, pl.Series],
    parsed: Mapping[str, Parsed],
    unknown: Mapping[str, pl.Series],
    plan: BlockPlan,
    found: Sequence[Violation],
) -> list[_Fault]:
    """Return the cells that are unknown, do not fit their type or break a rule. No rule judges the first two."""
    keys = {task.name: key for key, task in plan.tasks.items() if task.name and key in parsed}
    misfits = {key: where for key in keys.values() if (where := parsed[key].misfits) is not None}

    def faults_of(violation: Violation, positions: pl.Series) -> Iterator[_Fault]:
        marked = pl.repeat(False, typed.height, eager=True).scatter(positions, True)
        for key in (keys[name] for name in violation.columns):
            if (where := marked & ~misfits[key] if key in misfits else marked).any():
                yield _Fault(key, violation.problem, where)

    faults = [
        fault
        for key, where in misfits.items()
        for fault in _misfit_faults(key, written[key], where, plan.tasks[key].reading)
    ]
    faults += [_Fault(key, UNKNOWN_CELL, where) for key, where in unknown.items()]
    misfits |= {key: where | misfits.get(key, False) for key, where in unknown.items()}
    for rule in plan.rules:
        for violation in rule.violations(typed[list(rule.columns)].lazy(), Lookups()):
            faults += faults_of(violation, violation.positions)
    if found:
        good = (
            reduce(or_, (fault.where for fault in faults), pl.repeat(False, typed.height, eager=True)).not_().arg_true()
        )
        faults += [fault for violation in found for fault in faults_of(violation, good.gather(violation.positions))]
    return sorted(faults, key=lambda fault: plan.tasks[fault.key].position)


def _causes(cells: Cells, faults: Sequence[_Fault]) -> list[Cause]:
    """Return each reason why rows are bad, with its first row and its count."""
    counts = Counter(reject.problem.code for reject in cells.rejects)
    first = {reject.problem.code: reject for reject in reversed(cells.rejects)}
    found = [Cause(replace(each.problem, row=each.row), counts[code]) for code, each in first.items()]
    for fault in faults:
        row, header, value = (
            _problems(cells, fault, most=1).select(pl.col("row") + pl.col("rows_down"), "column", "value").row(0)
        )
        found.append(
            Cause(replace(fault.problem, row=row, column=header, value=value), int(fault.where.sum()), fault.key)
        )
    return found


def _bad_frames(
    cells: Cells, plan: BlockPlan, faults: Sequence[_Fault], is_bad: pl.Series | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the bad rows as they were written, and a frame with one line for each problem."""
    unsplit = [(r.row, 0, "", None, r.problem.value, r.problem.code, r.problem.message, 0) for r in cells.rejects]
    problems = [pl.DataFrame(unsplit, parts.PROBLEMS, orient="row"), *(_problems(cells, fault) for fault in faults)]
    rows = [pl.DataFrame([(r.row, 0, r.text) for r in cells.rejects], {**parts.ROW, "text": pl.String}, orient="row")]
    rows[0] = rows[0].with_columns(cells.row_numbers().search_sorted(rows[0]["row"]).alias(parts.ABOVE))
    if is_bad is not None:
        at = is_bad.arg_true()
        planned = ((plan.tasks[each.key], values) for each, values in cells.columns.items() if each.key in plan.tasks)
        written = {str(task.position): as_text(values.gather(at)) for task, values in planned}
        where = {"row": cells.row_numbers().gather(at), "place": cells.row_places().gather(at), parts.POSITION: at}
        rows.append(pl.DataFrame(where | written))
    return pl.concat(rows, how="diagonal").sort(*parts.ROW), pl.concat(problems).sort(*parts.ROW, maintain_order=True)


def _problems(cells: Cells, fault: _Fault, most: int | None = None) -> pl.DataFrame:
    at = fault.where.arg_true().slice(0, most)
    column = next((each for each in cells.columns if each.key == fault.key), None)
    header = pl.lit(column.label if column else fault.key)
    headers, rows_down = cells.file_headers.get(fault.key), cells.rows_down.get(fault.key)
    return pl.select(
        row=cells.row_numbers().gather(at),
        place=cells.row_places().gather(at),
        key=pl.lit(fault.key),
        column=header if headers is None else pl.lit(headers.gather(at)).fill_null(header),
        value=as_text(cells.columns[column].gather(at)) if column else pl.lit(None, pl.String),
        code=pl.lit(fault.problem.code),
        message=pl.lit(fault.problem.message),
        rows_down=pl.lit(0, pl.Int64) if rows_down is None else rows_down.gather(at).fill_null(0),
    )
