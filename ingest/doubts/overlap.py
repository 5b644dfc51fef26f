"""Rows that the table has already: a file saved again, a loaded file among several, an export that overlaps the last.

Equal rows alone prove nothing, since answers to a survey or a branch's monthly count repeat by nature. What gives an
overlap away is that it is exact: where the table knows a row's date or id, it has that very row, and just as often.
"""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from ingest import parts
from ingest.doubts.comparison import ORIGIN, Comparison
from ingest.findings import Findings
from ingest.problems import Problem, counted
from ingest.store.conversion import conformed
from ingest.store.equal_rows import equal_rows
from ingest.types import INTEGERS, TEXTS

_IN_FILE, _IN_TABLE, _IS_HELD = "copies in file", "copies in table", "is held"  # No physical name has a space.
_DAYS = ("DATE", "DATETIME", "TIMESTAMP")
_EXACT_SHARE_OF_DATED = 0.5
"""Of the rows whose date the table knows, more than this share must be held. The last export may have cut a day."""
_EXACT_SHARE = 0.8
"""Of the rows whose id the table knows, at least this share must be held."""
_NATURAL_TWINS = 0.2
"""Rows repeat by nature if more than this share of the file's, or of the table's latest, have a twin beside them."""
_ENOUGH_AMONG_TWINS = 8
"""Where rows repeat by nature, fewer than these may match by chance."""
_LEAST_LATEST = 1000


def overlap(comparison: Comparison) -> Iterator[Problem]:
    """Yield a problem if the table has some of the file's rows already."""
    names = [column.name for column in comparison.shared if column.name not in comparison.hidden]
    if not names:
        return
    sample = comparison.sample.select(names)
    distinct = _with_stored_copies(sample, comparison.stored_rows.select(names))
    if not distinct[_IN_TABLE].sum():
        return
    latest = comparison.latest(names, max(sample.height, _LEAST_LATEST))
    has_twins = any(each.is_duplicated().sum() > _NATURAL_TWINS * each.height for each in (sample, latest))
    is_last_load = sample.height >= _ENOUGH_AMONG_TWINS and distinct.height > 1
    is_last_load = is_last_load and sample.equals(latest.tail(sample.height))
    is_enough = not has_twins or distinct[_IS_HELD].sum() >= _ENOUGH_AMONG_TWINS
    if is_last_load or (is_enough and _is_exact(comparison, distinct, names)):
        count = int(distinct.select(pl.min_horizontal(_IN_FILE, _IN_TABLE).sum()).item())
        message = (
            f"The table already has {'at least ' * comparison.is_sampled}{count:,} of this file's "
            f"{counted(comparison.rows.findings.rows, 'row')}"
            f"{', going by the columns that you see in clear' * (len(names) < len(comparison.shared))}."
        )
        fix = "Leave out the rows that it has. If you do want them twice, load them again."
        yield Problem("rows-exist", message, fix, setting="skip_existing")


def _with_stored_copies(sample: pl.DataFrame, stored: pl.LazyFrame) -> pl.DataFrame:
    """Return the sample's distinct rows, with how often the sample and the table have each."""
    names, distinct = sample.columns, sample.group_by(sample.columns).len(_IN_FILE)
    # Most stored rows are ruled out by one column, and then their other columns are never read.
    telling = max(names, key=lambda name: sample[name].n_unique())
    likely = stored.filter(pl.col(telling).is_in(sample[telling].unique().implode(), nulls_equal=True))
    found = likely.join(distinct.lazy(), on=names, how="semi", nulls_equal=True).group_by(names).len(_IN_TABLE)
    counts = distinct.join(found.collect(engine="streaming"), on=names, how="left", nulls_equal=True)
    counts = counts.with_columns(pl.col(_IN_TABLE).fill_null(0))
    return counts.with_columns((pl.col(_IN_FILE) == pl.col(_IN_TABLE)).alias(_IS_HELD))


def _is_exact(comparison: Comparison, distinct: pl.DataFrame, names: list[str]) -> bool:
    """Tell whether the table holds all of one file, or most of the rows whose date or id it knows."""
    sample, held = comparison.sample, int(distinct[_IS_HELD].sum())
    marked = sample.join(distinct, on=names, nulls_equal=True)
    if marked.group_by(ORIGIN).agg(pl.col(_IS_HELD).all())[_IS_HELD].any():
        return True

    def share_held(name: str) -> float:
        """Return the share that is held, of the rows whose value in this column the table has."""
        known = comparison.stored_rows.select(name).filter(pl.col(name).is_in(distinct[name].unique().implode()))
        rows = distinct.join(known.unique().collect(engine="streaming"), on=name, how="semi")
        return int(rows[_IS_HELD].sum()) / max(rows.height, 1)

    columns = [column for column in comparison.shared if column.name in names]
    if any(share_held(column.name) > _EXACT_SHARE_OF_DATED for column in columns if column.type.name in _DAYS):
        return True
    # An id comes before the figures. In a list of branches, a count that the table knows is mostly an unchanged one.
    ids = (c.name for c in columns if c.type.name in (*INTEGERS, *TEXTS) and distinct[c.name].is_unique().all())
    identifier = next(ids, None)
    return held > 1 and (share_held(identifier) if identifier else held / distinct.height) >= _EXACT_SHARE


def without_existing(comparison: Comparison) -> Findings:
    """Take the rows that the table has out of the check's parts, and return the findings for those that remain.

    Every shared column is compared, so the caller must not use this while one of them is hidden.
    """
    findings, stored, folder = comparison.rows.findings, comparison.stored, comparison.rows.folder
    names = [column.name for column in comparison.shared]
    if not (names and findings.rows):
        return findings
    held = (conformed(stored, comparison.schema, [part]).select(names).collect() for part in stored.snapshot.parts)
    exists = equal_rows(parts.read_batches(folder, findings), held, names, max(findings.rows, stored.snapshot.rows))
    remaining, start = [], 0
    for part in findings.parts:
        own, start = exists.slice(start, part.rows), start + part.rows
        if own.any():
            rows = parts.read_rows(folder, replace(findings, parts=(part,))).collect().filter(~own)
            written = parts.write(folder, rows, None, None)
            part = replace(part, file=written.file, rows=written.rows, size=written.size)
        remaining.append(part)
    count = int(exists.sum())
    return replace(findings, parts=tuple(remaining), rows=findings.rows - count, existing=count)
