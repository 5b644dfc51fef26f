"""A problem is data. The page, the command line and the API only render it."""

from collections.abc import Iterable
from dataclasses import dataclass

SHOWN_VALUE_LENGTH = 60


@dataclass(frozen=True)
class Problem:
    """Something a person should know: an error, a bad row or a notice.

    `message` and `fix` never quote a cell. Cells go in `value`, the one field that a mask has to cover.
    """

    code: str
    message: str
    fix: str = ""
    row: int | None = None
    column: str | None = None
    value: str | None = None
    setting: str | None = None
    """The option or form field that settles it; the command line turns this into a flag."""

    def __str__(self) -> str:
        place = [f"row {self.row:,}"] if self.row is not None else []
        place += [f"column {self.column!r}"] if self.column is not None else []
        place += [f"value {shorten(self.value)!r}"] if self.value is not None else []
        where = f" ({', '.join(place)})" if place else ""
        return f"{self.message.removesuffix('.')}{where}. {self.fix}".strip()


class Refusal(Exception):
    """The work cannot go on, for a reason that the person can act on."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refuse(problems: Iterable[Problem]) -> None:
    """Raise a Refusal if there are any problems."""
    if found := tuple(dict.fromkeys(problems)):
        raise Refusal(*found)


def shorten(value: str) -> str:
    """Return a value cut to the length that messages show."""
    return value if len(value) <= SHOWN_VALUE_LENGTH else value[: SHOWN_VALUE_LENGTH - 1] + "…"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as `1 row` or `1,200 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
