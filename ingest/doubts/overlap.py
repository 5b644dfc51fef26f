"""Rows that the table has already: a file saved again, a loaded file among several, an export that overlaps the last.

Equal rows alone prove nothing, since answers to a survey or a branch's monthly count repeat by nature. What gives an
overlap away is that it is exact: where the table knows a row's date or id, it has that very row, and just as often.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from ingest import parts
from ingest.doubts.blurs import Blur, bare, roundings_of, shares_unchanged
from ingest.doubts.comparison import DAYS, Comparison
from ingest.doubts.copies import HASH, IN_FILE, IN_TABLE, count_copies, hash_of, shared_hashes
from ingest.doubts.damage import columns_without_zeros
from ingest.findings import Findings
from ingest.problems import Problem, counted
from ingest.steps import AddFileName
from ingest.store.conversion import conformed
from ingest.store.equal_rows import equal_rows
from ingest.types import INTEGERS, TEXTS

_EXACT_SHARE_OF_DATED = 0.5
"""Of the rows whose date the table knows, more than this share must be held. The last export may have cut a day."""
_EXACT_SHARE = 0.8
"""Of the rows whose id the table knows, at least this share must be held."""
_NATURAL_TWINS = 0.2
"""Rows repeat by nature if more than this share of the file's, or of the table's latest, have a twin beside them."""
_ENOUGH_AMONG_TWINS = 8
"""Where rows repeat by nature, fewer than these may match by chance."""
_FEWEST_SIMILAR = 2
"""A single row may be like a stored one by chance, once both are rounded."""
_MOSTLY_COARSE = 0.95
"""If this share of the table's values is as coarse as the file's, the file shows no sign of rounding."""
_LEAST_LATEST = 1000
_ENDS = 2
"""Files are read to see if one is another's copy only if so many rows at each end agree."""
_TELLING_COLUMNS = 3
"""So many columns are compared first. Where they rule out every row, the others are never read."""
_MOST_LISTED = 100_000
"""Up to so many rows, it is quicker to look for a file's values in the table than to hash the table's."""


def overlap(comparison: Comparison) -> Iterator[Problem]:
    """Yield a problem if the table has some of the file's rows already, as they are or before they were damaged."""
    names = [name for name in _compared_names(comparison) if name not in comparison.hidden]
    is_masked = names != _compared_names(comparison)
    rows = counted(comparison.rows.findings.rows, "row")
    in_clear = ", judging by the columns that are not masked for you" * is_masked
    count = _count_held(comparison, names)
    blurs = _damaged_columns(comparison, names)
    if blurs and (similar := _count_held(replace(comparison, blurs=blurs), names)) >= count + _FEWEST_SIMILAR:
        message = (
            f"The table already has {similar:,} of this file's {rows} except for rounding or leading zeros "
            f"in {', '.join(blurs)}{in_clear}."
        )
        fix = (
            "Take those rows out, or export the file again in full. "
            "If they really are different rows, confirm that the file is right as it is."
        )
        yield Problem("similar-rows", message, fix, setting="accept")
    if not count:
        return
    message = f"The table already has {count:,} of this file's {rows}{in_clear}."
    if comparison.replaced is None:
        fix = (
            "Take them out of the file, or ask an owner."
            if is_masked
            else "Leave out the rows that the table already has."
        )
        fix += " If you do want them twice, load them again."
        yield Problem("rows-exist", message, fix, setting="again" if is_masked else "skip_existing")
    else:
        fix = (
            "Check that you are replacing the right load. "
            "If you do want these rows twice, confirm that the file is right as it is."
        )
        yield Problem(
            "rows-remain",
            f"{message} They are not among the rows being replaced, so the table would have them twice.",
            fix,
            setting="accept",
        )


def _damaged_columns(comparison: Comparison, names: list[str]) -> dict[str, Blur]:
    """Return the columns in which the file has less than the table: `117.3` for `117.33`, or `45` for `00045`."""
    columns = [each for each in comparison.shared if each.name in names]
    roundings = roundings_of(comparison.sample, columns, to_whole=True)
    shares = shares_unchanged(comparison.latest(list(roundings), _LEAST_LATEST), roundings) if roundings else {}
    rounded = {name: blur for name, blur in roundings.items() if shares[name] < _MOSTLY_COARSE}
    return rounded | {column.name: bare for column, _, _ in columns_without_zeros(comparison) if column.name in names}


def _count_held(comparison: Comparison, names: list[str]) -> int:
    """Return how many of the file's rows the table has in these columns, or 0 if they only repeat by nature."""
    if not names or (likely := _likely_rows(comparison, names)) is None:
        return 0
    distinct = count_copies(comparison.file_rows, likely, hash_of(names))
    if not (count := int(distinct.select(pl.min_horizontal(IN_FILE, IN_TABLE).sum()).item())):
        return 0
    held = distinct.filter(pl.col(IN_FILE) == pl.col(IN_TABLE))[HASH]
    sample = comparison.sample.select(names)
    latest = comparison.latest(names, max(sample.height, _LEAST_LATEST))
    has_twins = any(each.is_duplicated().sum() > _NATURAL_TWINS * each.height for each in (sample, latest))
    is_enough = len(held) >= (_ENOUGH_AMONG_TWINS if has_twins else 1)
    if is_enough and _is_exact(comparison, names, held, distinct.height):
        return count
    may_be_last_load = count == comparison.rows.findings.rows >= _ENOUGH_AMONG_TWINS and distinct.height > 1
    return count if may_be_last_load and _ends_the_table(comparison, names) else 0


def repeated_file(comparison: Comparison) -> Iterator[Problem]:
    """Yield a problem if two of the files or sheets that are loaded together have the very same rows."""
    if len(comparison.origins) < 2 or not (names := _compared_names(comparison)):
        return

    def ends(rows: pl.LazyFrame) -> pl.LazyFrame:
        return pl.concat([rows.head(_ENDS), rows.tail(_ENDS)]).select(hash_of(names))

    alike: dict[tuple[int, ...], list[pl.LazyFrame]] = defaultdict(list)
    for rows, hashes in zip(comparison.origins, pl.collect_all(map(ends, comparison.origins)), strict=True):
        alike[tuple(hashes.to_series())].append(rows)
    for group in (each for hashes, each in alike.items() if len(each) > 1 and len(set(hashes)) > 1):
        sums = [rows.select(hash_of(names).sum(), pl.len()).collect(engine="streaming").row(0) for rows in group]
        if len(set(sums)) < len(sums):
            message = "Two of these files or sheets have the very same rows, so each would be loaded twice."
            fix = (
                "Load them without the copy. "
                "If you do want the rows twice, confirm that the files are right as they are."
            )
            yield Problem("repeated-file", message, fix, setting="accept")
            return


def _compared_names(comparison: Comparison) -> list[str]:
    """Return the columns that make two rows the same one.

    A file that is saved again has another name, so that is not among them if the rows carry their own dates. Without
    dates, the name may be all that tells this month's list from the last.
    """
    recipe = comparison.recipe
    of_name = {step.header for step in recipe.all_steps if isinstance(step, AddFileName)}
    has_dates = any(each.type.name in DAYS and each.header not in recipe.made for each in comparison.shared)
    return [each.name for each in comparison.shared if not (has_dates and each.header in of_name)]


def _likely_rows(comparison: Comparison, names: list[str]) -> pl.LazyFrame | None:
    """Return stored rows among which are all that the file has too, or None if a few columns show that it has none."""
    own, stored, sample = comparison.file_rows, comparison.stored_rows, comparison.sample
    telling = sorted(names, key=lambda name: -sample[name].n_unique())[:_TELLING_COLUMNS]
    if comparison.rows.findings.rows <= _MOST_LISTED:
        values = own.select(telling[0]).unique().collect().to_series()
        return stored.filter(pl.col(telling[0]).is_in(values.implode(), nulls_equal=True))
    # Next month's dates and numbers mostly lie beyond the table's, which its parts' statistics show at once.
    types = {column.name: column.type.name for column in comparison.shared}
    for name in (each for each in names if types[each] in DAYS or (each in telling and types[each] in INTEGERS)):
        value = pl.col(name)
        figures = own.select(least=value.min(), greatest=value.max(), nulls=value.null_count())
        least, greatest, nulls = figures.collect(engine="streaming")
        if not nulls.item():
            stored = stored.filter(
                value.is_between(pl.lit(least.item(), least.dtype), pl.lit(greatest.item(), least.dtype))
            )
    if stored.select(telling[0]).head(1).collect(engine="streaming").is_empty():
        return None
    return stored if len(telling) == len(names) or len(shared_hashes(own, stored, hash_of(telling))) else None


def _ends_the_table(comparison: Comparison, names: list[str]) -> bool:
    """Tell whether the file's rows are the table's last ones, in the same order."""
    last = comparison.stored_rows.slice(comparison.stored.snapshot.rows - comparison.rows.findings.rows)
    own, stored = (each.select(hash_of(names)).collect(engine="streaming") for each in (comparison.file_rows, last))
    return own.equals(stored)


def _is_exact(comparison: Comparison, names: list[str], held: pl.Series, distinct: int) -> bool:
    """Tell whether the table holds all of one file, or most of the rows whose date or id it knows.

    `held` has the hashes of those of the file's `distinct` rows that the table has just as often.
    """
    if len(held) == distinct:
        return True

    def is_held(rows: pl.LazyFrame) -> pl.Series:
        return rows.select(hash_of(names)).collect(engine="streaming").to_series().is_in(held.implode())

    def share_held(name: str) -> float:
        """Return the share that is held, of the rows whose value in this column the table has."""
        own, value = comparison.file_rows.drop_nulls(name), hash_of([name])
        known = shared_hashes(own, comparison.stored_rows, value)
        hashes = own.select(hash_of(names), value.alias(name)).collect(engine="streaming")
        rows = hashes.filter(pl.col(name).is_in(known.implode()))[HASH].unique()
        return int(rows.is_in(held.implode()).sum()) / max(len(rows), 1)

    origins = comparison.origins if len(comparison.origins) > 1 else []
    if any(is_held(each.head(1)).all() and is_held(each).all() for each in origins):
        return True
    columns = [column for column in comparison.shared if column.name in names]
    if any(share_held(column.name) > _EXACT_SHARE_OF_DATED for column in columns if column.type.name in DAYS):
        return True
    # An id comes before the figures. In a list of branches, a count that the table knows is mostly an unchanged one.
    sample = comparison.sample.select(names).unique()
    ids = (c.name for c in columns if c.type.name in (*INTEGERS, *TEXTS) and sample[c.name].is_unique().all())
    identifier = next(ids, None)
    return len(held) > 1 and (share_held(identifier) if identifier else len(held) / distinct) >= _EXACT_SHARE


def without_existing(comparison: Comparison) -> Findings:
    """Take the rows that the table has out of the check's parts, and return the findings for those that remain.

    Every shared column is compared, so the caller must not use this while one of them is hidden.
    """
    findings, stored, folder = comparison.rows.findings, comparison.stored, comparison.rows.folder
    names = _compared_names(comparison)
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
