"""From values to a type, by counter-example.

A column's guess is the first reading that fits a handful of its values. The check parses every row with that reading;
values that do not fit join the handful, and the guess is made again. So a column costs one parse as long as its guess
holds, and the last guess is the first reading that fits every row.
"""

from collections.abc import Sequence

from ingest.blocks import Field
from ingest.findings import Misfit
from ingest.inference.evidence import Evidence, Guess
from ingest.inference.inference import Inference
from ingest.options import Options
from ingest.types import Reading

__all__ = ["Evidence", "Guess", "Inference", "reading_of"]


def reading_of(values: Sequence[str]) -> Reading:
    """Return the reading that these few values would get as a column."""
    inference = Inference(Options(), {})
    inference.evidence_for(Field("", "")).begin([Misfit(row, value) for row, value in enumerate(values, 1)])
    return inference.guesses()[""].reading
