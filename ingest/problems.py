"""A problem is data. The page, the command line and the API only render it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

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
        return in_one_sentence([self])

    @property
    def without_place(self) -> "Problem":
        """The problem without its row and value. Problems that are equal in this are told once."""
        return replace(self, row=None, value=None)


class Refusal(Exception):
    """The work cannot go on, for a reason that the person can act on."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(in_one_sentence, grouped(self.problems)))


def grouped(problems: Iterable[Problem]) -> list[list[Problem]]:
    """Return the problems in groups whose members differ only in their row and value."""
    groups: dict[Problem, list[Problem]] = {}
    for problem in problems:
        groups.setdefault(problem.without_place, []).append(problem)
    return list(groups.values())


def in_one_sentence(alike: Sequence[Problem]) -> str:
    """Return one of the groups in words: the message once, each place in brackets, and the advice once."""
    first = alike[0]
    places = (_place(each, with_column=each is first) for each in alike)
    where = "; ".join(filter(None, places))
    return f"{first.message.removesuffix('.')}{f' ({where})' if where else ''}. {first.fix}".strip()


def _place(problem: Problem, *, with_column: bool) -> str:
    place = [f"row {problem.row:,}"] if problem.row is not None else []
    place += [f"column {problem.column!r}"] if problem.column and with_column else []
    place += [f"value {shorten(problem.value)!r}"] if problem.value is not None else []
    return ", ".join(place)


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
