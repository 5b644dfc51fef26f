"""What is said of a column that looks sensitive."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Suggestion:
    """The kind of data that a column seems to hold, the level that suits it, and why."""

    kind: str
    level: str
    reason: str
    """The reason never quotes a cell, so it can be shown to those for whom the column is masked."""
