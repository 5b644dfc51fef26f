"""A refusal that points to a place in a query."""

from dataclasses import dataclass, replace

from ingest.problems import Problem, Refusal

SHOWN_AROUND = 50


@dataclass(frozen=True)
class Place:
    """A place in a query's text."""

    sql: str
    offset: int
    """The number of characters before it."""

    @property
    def line(self) -> int:
        """Return the number of its line, counting from 1."""
        return self.sql.count("\n", 0, self.offset) + 1

    @property
    def column(self) -> int:
        """Return the number of its character in that line, counting from 1."""
        return self.offset - self.sql.rfind("\n", 0, self.offset)

    @property
    def excerpt(self) -> str:
        """Return its line, or the part of a long line that is around it, with a `^` on the line below."""
        line = self.sql.split("\n")[self.line - 1].replace("\t", " ").rstrip()
        start = max(self.column - 1 - SHOWN_AROUND, 0)
        return f"{line[start : self.column + SHOWN_AROUND]}\n{' ' * (self.column - 1 - start)}^"


class RefusalAtPlace(Refusal):
    """A refusal of a query, whose message begins with the line and the column that are at fault."""

    def __init__(self, problem: Problem, place: Place) -> None:
        super().__init__(replace(problem, message=f"Line {place.line}, column {place.column}: {problem.message}"))
        self.place = place


def refusal_at(problem: Problem, sql: str, offset: int | None) -> Refusal:
    """Return a refusal with this problem, which points to its place in the query if that is known."""
    return Refusal(problem) if offset is None else RefusalAtPlace(problem, Place(sql, min(offset, len(sql))))
