"""Knowing an erased person again in a later file, by a keyed hash of the value that they were erased by.

The hash is too slow for every cell. A cell gets it only if it has the value's size and its short checksum, which are
worked out for whole columns at once. One in 65,536 values shares a checksum, so that gives no value away.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Self
from uuid import UUID

import polars as pl

from ingest import erasing
from ingest.column_types import as_text
from ingest.erasing import comparable
from ingest.exports.bad_rows import UNSPLIT
from ingest.findings import Findings
from ingest.problems import Problem, counted
from ingest.storage import StoragePath
from scrydon.accounts.models import Team
from scrydon.tables.models import BlockedValue
from scrydon.tables.records import digest

TYPED_BACK = Problem(
    "erased-value",
    "A value that was typed in belongs to a person who has been erased, so nothing was stored.",
    "Take it out. An owner of the team can lift the block.",
)
_CELL_OF_A_LINE = r'[^,;\t|"]+'
_GROWTH_IN_LOWER_CASE = 4
"""A few capitals, such as İ, take fewer bytes than their small letters."""


def block(team: Team, erasure_id: UUID, value: str, *, only: Collection[str] = (), but: Collection[str] = ()) -> None:
    """Keep a value out of the team's tables from now on: out of `only` some columns, or out of all `but` some."""
    value = comparable(value)
    size = len(value.encode())
    team.blocked_values.create(
        erasure_id=erasure_id,
        digest=digest(team.pk, value),
        size=size,
        checksum=_checksums(team.pk, pl.Series([value]), size).item(),
        is_number=value.isdecimal(),
        columns=sorted(only),
        except_columns=sorted(but),
    )


def erased_rows_problem(count: int) -> Problem:
    """Return the problem that stops a file with rows of an erased person."""
    message = f"The file has {counted(count, 'row')} of a person who has been erased, so nothing is loaded."
    fix = "Leave those rows out. An owner of the team can lift the block."
    return Problem("erased-person", message, fix, setting="skip_erased")


@dataclass(frozen=True)
class Blocklist:
    """The values that a team has erased. It is false if there are none."""

    values: Sequence[BlockedValue]

    @classmethod
    def of(cls, team_id: int, *, after: int = 0) -> Self:
        """Return the team's list, or only what was added to it after it had this `latest` entry."""
        return cls(list(BlockedValue.objects.filter(team=team_id, pk__gt=after).order_by("pk")))

    def __bool__(self) -> bool:
        return bool(self.values)

    @property
    def latest(self) -> int:
        """The id of the last entry, or 0 if there is none."""
        return self.values[-1].pk if self.values else 0

    def applied_to(self, folder: StoragePath, findings: Findings) -> Findings:
        """Return a check's findings without the good and bad rows that have a blocked value as a cell."""
        left = erasing.without_good_rows(folder, findings, self.matches)
        return erasing.without_bad_rows(folder, left, erasing.bad_row_ids(folder, left, self.matches))

    def is_in(self, folder: StoragePath, findings: Findings) -> bool:
        """Tell whether any of a check's rows has a blocked value. Nothing is written."""
        good = (erasing.good_rows(folder, findings, part) for part in findings.parts if part.rows)
        return any(self.matches(rows).any() for rows in good) or bool(
            erasing.bad_row_ids(folder, findings, self.matches)
        )

    def has_any(self, cells: Iterable[tuple[str, str | None]]) -> bool:
        """Tell whether one of these values is blocked. Each comes after the physical name of its column."""
        return any(self.matches(pl.DataFrame({name: [value]}, {name: pl.String})).any() for name, value in cells)

    def matches(self, rows: pl.DataFrame) -> pl.Series:
        """Tell for each row whether one of its cells is a blocked value."""
        found = pl.repeat(False, rows.height, eager=True)
        for cells in rows:
            if cells.name == UNSPLIT:
                pieces = cells.str.extract_all(_CELL_OF_A_LINE)
                if blocked := self._blocked_among(pieces.explode().drop_nulls()):
                    found |= pieces.list.eval(pl.element().is_in(blocked)).list.any().fill_null(False)
            elif blocked := self._blocked_among(cells):
                found |= as_text(cells).is_in(blocked).fill_null(False)
        return found

    def _blocked_among(self, cells: pl.Series) -> list[str]:
        """Return those of a column's cells that are blocked, as text."""
        name, is_text = cells.name.lower(), cells.dtype == pl.String
        own = [each for each in self.values if each.counts_in(name)]
        found = []
        if is_text and (texts := [each for each in own if not each.is_number]):
            trimmed, sizes = cells.str.strip_chars(), [each.size for each in texts]
            may_be = trimmed.str.len_bytes().is_between(min(sizes) - _GROWTH_IN_LOWER_CASE, max(sizes))
            found += _confirmed(cells.filter(may_be), trimmed.filter(may_be).str.to_lowercase(), texts)
        if (is_text or cells.dtype.is_numeric()) and (numbers := [each for each in own if each.is_number]):
            written = as_text(cells)
            digits = written.str.strip_chars().str.strip_chars_start("+0").str.replace(r"\.0+$", "")
            found += _confirmed(written, digits, numbers)
        return found


def _confirmed(cells: pl.Series, reduced: pl.Series, blocked: Sequence[BlockedValue]) -> list[str]:
    """Return the cells that have a blocked value's hash. `reduced` has each as `comparable` would give a match."""
    team_id, digests, sizes = blocked[0].team_id, {each.digest for each in blocked}, reduced.str.len_bytes()
    checksums: dict[int, list[int]] = defaultdict(list)
    for each in blocked:
        checksums[each.size].append(each.checksum)
    likely: set[str] = set()
    for size, wanted in checksums.items():
        if len(places := (sizes == size).arg_true()):
            is_likely = _checksums(team_id, reduced.gather(places), size).is_in(wanted)
            likely.update(cells.gather(places.filter(is_likely)).unique())
    return [cell for cell in likely if digest(team_id, comparable(cell)) in digests]


def _checksums(team_id: int, values: pl.Series, size: int) -> pl.Series:
    """Return 16 bits for each value of this size: a sum of its bytes, with secret weights.

    Polars' own hashes would be as quick, but they change between its releases.
    """
    import numpy as np  # Only a team that has erased somebody waits for it.

    weights = np.frombuffer(hashlib.shake_256(digest(team_id, size).encode()).digest(4 * size), "<u4")
    rows = np.frombuffer(values.str.join("").item().encode(), np.uint8).reshape(-1, size)
    return pl.Series(np.einsum("ij,j->i", rows, weights, dtype=np.uint32) >> 16, dtype=pl.Int64)
