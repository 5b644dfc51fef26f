"""A column's profile, which can be stored with msgspec."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CommonValue:
    """One of a column's commonest values, and how often it occurs."""

    value: str
    count: int


@dataclass(frozen=True, kw_only=True)
class Profile:
    """What one column holds: its counts, its range, and a histogram or its commonest values."""

    rows: int
    empty: int
    distinct: int
    estimated: bool
    """Whether `distinct` is an estimate."""
    unique: bool
    """Whether the column is never empty and never repeats, and so could be a key. This is never an estimate."""
    least: str | None = None
    greatest: str | None = None
    histogram: tuple[int, ...] = ()
    """For numbers and times: counts in bins of equal width."""
    commonest: tuple[CommonValue, ...] = ()
    """The commonest values, if there is no histogram. Among very many, only those that repeat early are counted."""

    @property
    def empty_share(self) -> float:
        """The share of the rows in which the column is NULL."""
        return self.empty / self.rows if self.rows else 0.0
