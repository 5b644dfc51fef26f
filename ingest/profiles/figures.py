"""A column's profile, which can be stored with msgspec."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CommonValue:
    value: str
    count: int


@dataclass(frozen=True, kw_only=True)
class Profile:
    rows: int
    empty: int
    distinct: int
    estimated: bool
    """Whether `distinct` is an estimate."""
    unique: bool
    """Never empty and never repeated, so fit to be a key. This is never an estimate."""
    least: str | None = None
    greatest: str | None = None
    histogram: tuple[int, ...] = ()
    """For numbers and times: counts in bins of equal width."""
    commonest: tuple[CommonValue, ...] = ()
    """Where there is no histogram. Among very many values, only those that repeat early on are counted."""

    @property
    def empty_share(self) -> float:
        return self.empty / self.rows if self.rows else 0.0
