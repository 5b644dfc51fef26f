"""Holds the cells of consecutive XML rows as one text for each column, which spares a Python object for each cell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ingest.formats.xml.fields import Member

NUL = b"\0"


@dataclass(frozen=True)
class RowRun:
    """Some consecutive rows. Each column is UTF-8 in which NUL, which XML forbids, separates the cells."""

    height: int
    columns: Mapping[Member, bytes]

    @classmethod
    def of(cls, height: int, columns: Mapping[Member, Sequence[str]]) -> "RowRun":
        """Return the run that holds these cells."""
        return cls(height, {member: "\0".join(cells).encode() for member, cells in columns.items()})

    def column(self, member: Member) -> bytes:
        """Return a member's cells, which are empty if these rows lack it."""
        return self.columns.get(member) or NUL * (self.height - 1)

    def inner(self) -> "RowRun":
        """Return the run without its first and its last row. It must have at least three."""
        columns = {member: text[text.index(NUL) + 1 : text.rindex(NUL)] for member, text in self.columns.items()}
        return RowRun(self.height - 2, columns)
