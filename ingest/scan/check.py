"""The unit of work: a block and a plan in; a typed part, bad rows and evidence out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from ingest import parts
from ingest.blocks import Block, Cells, Field, Notice
from ingest.column_types import Parsed, as_text, dtype, family_of, null_words_in, parse_all
from ingest.column_types.leftovers import nulls
from ingest.findings import Cause, Misfit, Part
from ingest.inference.evidence import FIRST_VALUES, shapes
from ingest.problems import Problem
from ingest.scan.bad_rows import BadRows, Fault
from ingest.sensitivity import Run, Search
from ingest.storage import StoragePath
from ingest.types import DOUBLE, STRING, Reading

_MOST_EXAMPLES = 200


@dataclass(frozen=True)
class Task:
    """What to do with one column."""

    name: str
    """Empty for a column that is left out."""
    position: int
    reading: Reading
    as_it_is: bool = False
    """The file itself gives it this type."""
    required: bool = False
    probes: frozenset[Reading] = frozenset()
    wants_first: bool = False
    measure: bool = False

    @property
    def wants_null_words(self) -> bool:
        return self.measure and self.reading.type == STRING and not self.as_it_is

    def answered_by(self, done: "Task") -> bool:
        alike = replace(done, probes=self.probes, wants_first=self.wants_first, measure=self.measure) == self
        return alike and self.probes <= done.probes


Plan = Mapping[str, Task]
Clashes = Mapping[Problem, pl.Series]
"""Positions among a block's good rows, by what is wrong with their key."""


@dataclass(frozen=True)
class Failures:
    count: int
    examples: list[Misfit]


@dataclass
class Tally:
    """What one column showed in one block."""

    filled: int = 0
    """Cells that are not NULL, whether or not they fit."""
    null_words: int = 0
    first: list[Misfit] = field(default_factory=list)
    failures: dict[Reading, Failures] = field(default_factory=dict)
    magnitude: float = 0
    """The largest DOUBLE, or the longest VARCHAR."""
    words_as_text: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Checked:
    plan: Plan
    tallies: dict[Field, Tally]
    numbers: frozenset[str]
    height: int
    span: int
    skipped: int
    bad_rows: int
    causes: list[Cause]
    notices: tuple[Notice, ...]
    part: Part
    runs: Sequence[Run]
    """The runs of sensitive values, if the block was searched for them."""


def check(
    block: Block,
    plan: Plan,
    folder: StoragePath | None,
    clashes: Clashes,
    key_columns: Iterable[str],
    search: Search | None,
) -> Checked:
    cells = block.read()
    present = {source.key for source in cells.columns}
    tasks = {key: task for key, task in plan.items() if key in present or task.required}
    written = column_cells(cells, tasks)
    results = parse_columns(written, tasks)
    probings = iter(parse_all([(written[key], probe) for key, task in tasks.items() for probe in task.probes]))
    probed = {key: [(probe, next(probings)) for probe in task.probes] for key, task in tasks.items()}

    rows = cells.row_numbers()
    tallies = {source: Tally() for source in cells.columns}
    for source, tally in tallies.items():
        task, text = tasks.get(source.key), cells.columns[source]
        if task is None or task.wants_first:
            tally.first = _first(text, rows)
        if task:
            _count(tally, task, text, rows, results[source.key], probed[source.key])

    texts = [source for source in tallies if (task := tasks.get(source.key)) and task.wants_null_words]
    for source, words in zip(texts, null_words_in([results[source.key].values for source in texts]), strict=True):
        tallies[source].words_as_text = words

    faults = [fault for key, task in tasks.items() if task.name for fault in _faults(key, task, results[key])]
    bad = BadRows(cells, {source: plan[source.key].position for source in cells.columns if source.key in plan}, faults)
    bad.add_clashes(clashes, list(key_columns))
    typed = _typed({task.name: results[key].values for key, task in tasks.items() if task.name}, plan, cells.height)
    good = typed if bad.mask is None else typed.filter(~bad.mask)
    part = parts.write(folder, good, *bad.frames()) if folder else Part(file="", rows=good.height, size=0)
    return Checked(
        plan=plan,
        tallies=tallies,
        numbers=cells.numbers,
        height=cells.height,
        span=cells.span,
        skipped=cells.skipped,
        bad_rows=cells.height - good.height + len(cells.rejects),
        causes=bad.causes(),
        notices=cells.notices,
        part=replace(part, source=cells.file),
        runs=search(cells) if search else (),
    )


def parse_columns(written: Mapping[str, pl.Series], tasks: Plan) -> dict[str, Parsed]:
    parsed = iter(parse_all([(written[key], task.reading) for key, task in tasks.items() if not task.as_it_is]))
    return {key: Parsed(written[key], None) if task.as_it_is else next(parsed) for key, task in tasks.items()}


def frame_of(columns: Mapping[str, pl.Series]) -> pl.DataFrame:
    """Polars takes a list three times as fast as a dict, which shows in a wide file."""
    return pl.DataFrame([values.alias(name) for name, values in columns.items()])


def _typed(columns: dict[str, pl.Series], plan: Plan, height: int) -> pl.DataFrame:
    if columns:
        return frame_of(columns)
    # Parquet cannot count rows without a column, so a block of empty JSON records holds one that is all NULL.
    named = [task for task in plan.values() if task.name]
    name, kind = (named[0].name, dtype(named[0].reading.type)) if named else ("empty", pl.String())
    return nulls(kind, height).to_frame(name)


def column_cells(cells: Cells, keys: Iterable[str]) -> dict[str, pl.Series]:
    """By key, with all null for a column that this block lacks."""
    present = {source.key: values for source, values in cells.columns.items()}
    absent = nulls(pl.String(), cells.height)
    return {key: present.get(key, absent) for key in keys}


def _first(text: pl.Series, rows: pl.Series) -> list[Misfit]:
    if text.null_count() == len(text):
        return []
    if text.slice(0, FIRST_VALUES).has_nulls():
        filled = text.is_not_null()
        text, rows = text.filter(filled), rows.filter(filled)
    return _misfits(text.slice(0, FIRST_VALUES), rows.slice(0, FIRST_VALUES))


def _count(
    tally: Tally, task: Task, text: pl.Series, rows: pl.Series, own: Parsed, probed: Sequence[tuple[Reading, Parsed]]
) -> None:
    for reading, (_, misfits) in (*probed, (task.reading, own)):
        if misfits is not None and own.misfits is not None and reading != task.reading:
            misfits = misfits & ~own.misfits  # What fits neither reading tells nothing about which is right.
        if misfits is not None and misfits.any():
            tally.failures[reading] = _failures(text.filter(misfits), rows.filter(misfits))
    height = len(text)
    failed = tally.failures.get(task.reading) if tally.failures else None
    tally.filled = height - own.values.null_count() + (failed.count if failed else 0)
    tally.null_words = height - text.null_count() - tally.filled
    if task.measure and task.reading.type == DOUBLE:
        tally.magnitude = max(abs(float(str(end or 0))) for end in (own.values.min(), own.values.max()))
    elif task.measure and task.reading.type.name == "VARCHAR":
        tally.magnitude = float(str(as_text(text).str.len_chars().max() or 0))


def _failures(values: pl.Series, rows: pl.Series) -> Failures:
    """The examples are the first distinct values, and the first of each shape."""
    if len(values) <= _MOST_EXAMPLES:
        return Failures(len(values), _misfits(values, rows))
    text = as_text(values)
    distinct = text.arg_unique()
    unlike = distinct.gather(shapes(text.gather(distinct)).arg_unique())
    picks = sorted({*distinct.head(_MOST_EXAMPLES), *unlike.head(_MOST_EXAMPLES)})
    return Failures(len(values), _misfits(text.gather(picks), rows.gather(picks)))


def _misfits(values: pl.Series, rows: pl.Series) -> list[Misfit]:
    return list(map(Misfit, rows.to_list(), as_text(values).to_list()))


_MISSING = Problem(
    "missing-value", "Empty, but the column is not nullable.", "Fill it in, or make the column nullable."
)


def _faults(key: str, task: Task, result: Parsed) -> Iterable[Fault]:
    if result.misfits is not None:
        yield Fault(key, family_of(task.reading.type).complaint(task.reading.type), result.misfits)
    if task.required and result.values.has_nulls():
        empty = result.values.is_null() if result.misfits is None else result.values.is_null() & ~result.misfits
        if empty.any():
            yield Fault(key, _MISSING, empty)
