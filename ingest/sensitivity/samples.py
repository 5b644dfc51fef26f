"""Weighing each column's header, and a sample of its values, against each kind of sensitive data."""

import math
from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from ingest.blocks import Field
from ingest.column_kinds import COLUMN_KINDS, is_more_harmful
from ingest.column_types.series import is_filled
from ingest.sensitivity.kinds import KINDS, SensitiveKind, Suggestion, kinds_named_by, kinds_ruled_out_by
from ingest.sensitivity.meanings import suggest_by_meaning
from ingest.sensitivity.signs import Sign
from ingest.sensitivity.table_columns import TableColumn
from ingest.sensitivity.tables import judge_table

SAMPLE_CELLS = 50_000
MOST_VALUES = 500
FEWEST_VALUES = 40
LOOKED_AT_LENGTH = 400
CHECKED_VALUES = 50
PLAUSIBLE_SHARE = 0.5
"""The share of values that must fit a header's kind. A `Phone` column of `yes` and `no` holds no numbers."""


def suggest(columns: Mapping[Field, pl.Series], *, header_alone: bool = True) -> dict[str, Suggestion]:
    """Return the suggestions for a sample, by key. With `header_alone`, a column with no values goes by its header."""
    table = [TableColumn(field, values) for field, values in columns.items()]
    return judge_table(table, suggest_by_column(columns, header_alone=header_alone), header_alone=header_alone)


def suggest_by_column(columns: Mapping[Field, pl.Series], *, header_alone: bool) -> dict[str, Suggestion]:
    """Return what each column suggests by itself, by key."""
    if not columns:
        return {}
    samples = _samples(list(columns.values()))
    tidied, sizes = tidy(pl.concat(samples, rechunk=True)), list(map(len, samples))
    found, start = {}, 0
    for field, sample, signs in zip(columns, samples, _sign_counts(tidied, sizes), strict=True):
        suggestion = next(_suggestions(field.header, tidied.slice(start, len(sample)), signs, header_alone), None)
        start += len(sample)
        meant = suggest_by_meaning(field.header, sample, header_alone=header_alone)
        if meant and (suggestion is None or is_more_harmful(meant.kind, than=suggestion.kind)):
            suggestion = meant
        if suggestion:
            found[field.key] = suggestion
    return found


def _samples(columns: list[pl.Series]) -> list[pl.Series]:
    size = max(FEWEST_VALUES, min(MOST_VALUES, SAMPLE_CELLS // len(columns)))
    samples, places = [], pl.int_range(size, dtype=pl.UInt32, eager=True)
    for column in columns:
        values = column.filter(is_filled(column)) if column.has_nulls() else column
        if len(values) > size:
            step = math.ceil(len(values) / size)
            values = values[places.slice(0, math.ceil(len(values) / step)) * step]  # `gather_every` would run a query.
        samples.append(as_sample(values))
    return samples


def as_sample(values: pl.Series) -> pl.Series:
    """Return the values as text, whatever their type."""
    if values.dtype == pl.String:
        return values
    return values.bin.encode("hex") if values.dtype == pl.Binary else values.cast(pl.String)


def _sign_counts(samples: pl.Series, sizes: list[int]) -> list[dict[Sign, int]]:
    """Count the values of each sample that have each sign's shape. They come end to end, tidied, for one query."""
    signs = [sign for kind in KINDS for sign in kind.signs]
    places = pl.DataFrame({"size": sizes}).select(pl.int_range(pl.len()).repeat_by("size").explode().drop_nulls())
    cells = pl.DataFrame({"place": places.to_series(), "value": samples})
    # Short values and plain numbers are most of a table, and have none of the shapes.
    cells = cells.filter(
        pl.col("value").str.contains(r"[A-Za-z@:]|[^ -~]|^.{7}") & ~pl.col("value").str.contains(r"^-?[0-9]*\.[0-9]+$")
    )
    hits = cells.select("place", *(pl.col("value").str.contains(s.shape).alias(str(n)) for n, s in enumerate(signs)))
    counts: list[dict[Sign, int]] = [{} for _ in sizes]
    for place, *sums in hits.group_by("place").sum().iter_rows():
        counts[place] = {sign: count for sign, count in zip(signs, sums, strict=True) if count}
    return counts


def tidy(values: pl.Series) -> pl.Series:
    """Return the start of each value, without the spaces around it."""
    return values.str.head(LOOKED_AT_LENGTH).str.strip_chars()


def _suggestions(header: str, sample: pl.Series, shaped: dict[Sign, int], header_alone: bool) -> Iterator[Suggestion]:
    """Yield what the header and the tidy values agree on, and then what the values show by themselves."""
    for kind in kinds_named_by(header):
        if suggestion := by_header(kind, sample, header_alone=header_alone):
            yield suggestion
    for kind in KINDS if shaped else ():
        signs = [sign for sign in kind.signs if sign in shaped]
        if sum(shaped[sign] for sign in signs) < max(1, kind.share * len(sample)) or kind in kinds_ruled_out_by(header):
            continue
        if suggestion := by_values(kind, sample, signs):
            yield suggestion


def by_header(kind: SensitiveKind, values: pl.Series, *, header_alone: bool) -> Suggestion | None:
    """Weigh tidy values under a header that names the kind."""
    values = values.filter(~values.str.contains(r"^(?i:|null|nil|n/?a|none|nan|unknown|[-?.]+)$"))
    if values.is_empty():
        return _suggestion(kind, f"The header suggests {kind.noun}") if header_alone else None
    if (share := int(values.str.contains(kind.plausible).sum()) / len(values)) < PLAUSIBLE_SHARE:
        return None
    return _suggestion(kind, f"The header suggests {kind.noun}, and {_percent(share)} of the values fit")


def by_values(kind: SensitiveKind, values: pl.Series, signs: Sequence[Sign]) -> Suggestion | None:
    """Weigh tidy values by themselves, against some or all of the kind's signs."""
    share = _checked_share(values, signs)
    return _suggestion(kind, f"{_percent(share)} {kind.verb} {kind.noun}") if share >= kind.share else None


def _checked_share(sample: pl.Series, signs: Sequence[Sign]) -> float:
    share = 0.0
    for sign in signs:
        shaped = sample.filter(sample.str.contains(sign.shape))
        passing = 1.0
        if sign.check and len(shaped):
            tried = shaped.unique(maintain_order=True).head(CHECKED_VALUES)
            passing = sum(map(sign.check, tried)) / len(tried) if len(tried) >= sign.fewest else 0.0
        # One in ten of any long numbers passes a check digit, so those that do count only where most do.
        share += len(shaped) / len(sample) * (passing if passing >= sign.passing else 0.0)
    return min(share, 1.0)


def _percent(share: float) -> str:
    return f"{math.floor(round(share * 1000, 6)) / 10:g}%"


def _suggestion(kind: SensitiveKind, reason: str) -> Suggestion:
    return Suggestion(kind.name, COLUMN_KINDS[kind.name].level, reason)
