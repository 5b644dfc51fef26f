"""A column of a file or of a table, with some of its values."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import polars as pl

from ingest import pipeline
from ingest.column_types import as_text
from ingest.recipe import Recipe
from ingest.recipe.sources import InputFiles
from ingest.schema import ColumnSpec
from ingest.types import ColumnType

SAMPLED_COLUMNS = 100
"""Of a wider file or table, only so many columns have their values compared."""
_MOST_VALUES = 200
_LONGEST_VALUE = 80
_SHOWN_VALUES = 4


@dataclass(frozen=True, kw_only=True)
class ColumnSample:
    """What a guess knows of one column."""

    id: str
    """The key of a file's column, or the physical name of a table's."""
    names: tuple[str, ...]
    """All that the column is called."""
    place: int
    type: ColumnType | None = None
    """None if the column is empty, and so has no type of its own yet."""
    values: tuple[str, ...] = ()
    """Some values in their plain spelling, repeats included. A masked column has none."""

    @property
    def shown_values(self) -> tuple[str, ...]:
        """The few distinct values that show a person what the column holds."""
        return tuple(dict.fromkeys(self.values))[:_SHOWN_VALUES]


def sample_values(values: pl.Series) -> tuple[str, ...]:
    """Return values from all over a column as short text, without the empty ones."""
    filled = values.drop_nulls()
    spread = as_text(filled.gather_every(len(filled) // _MOST_VALUES + 1))
    return tuple(filter(None, spread.str.strip_chars().str.head(_LONGEST_VALUE)))


def sample_columns(files: InputFiles, recipe: Recipe, keys: Collection[str]) -> tuple[ColumnSample, ...]:
    """Return these columns of the file's sample, each typed by its own values alone, whatever the table has."""
    specs = [each for each in recipe.columns if each.is_in_file]
    read = [each for each in specs if each.key in keys][:SAMPLED_COLUMNS]
    found: dict[str, tuple[ColumnType, tuple[str, ...]]] = {}
    if read:
        bare = replace(recipe, columns=tuple(ColumnSpec(key=each.key, header=each.header) for each in read))
        result = pipeline.run_on_sample(files, bare, keys=bare.keys_in_file)
        assert result.rows is not None
        for column, values in zip(result.findings.schema.included, result.rows.values, strict=True):
            found[column.key] = column.type, sample_values(values)
    samples = []
    for place, spec in enumerate(specs):
        if spec.key in keys:
            kind, texts = found.get(spec.key, (None, ()))
            samples.append(
                ColumnSample(id=spec.key, names=(spec.header,), place=place, type=kind if texts else None, values=texts)
            )
    return tuple(samples)
