"""Fixes as one reader may see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from ingest.fixes import WHOLE_LINE, Fix
from ingest.schema import Column
from scrydon.governance.masks import CLEAR, REDACTED
from scrydon.tables.reading.masking import Masking


@dataclass(frozen=True)
class ShownFix:
    """One line of a receipt's list of fixes."""

    source: str
    """The file or sheet, where several were read as one."""
    row: int
    column: str | None
    """The physical name, `(whole line)` for a line that was typed over, or None if the row was left out."""
    old: str | None
    new: str | None
    by: str


def through_masks(
    fixes: Sequence[Fix],
    columns: Mapping[str, Column],
    masking: Masking,
    sources: Mapping[int, str],
    by: str,
    *,
    sees_lines: bool = False,
) -> list[ShownFix]:
    """Return the fixes in the order of their rows, without those of withheld columns. `columns` are by key."""
    seen: dict[Fix, tuple[str | None, str | None, str | None]] = {
        fix: (None, None, None) for fix in fixes if fix.leaves_row_out
    }
    seen |= {
        fix: (WHOLE_LINE, fix.old, fix.new) if sees_lines else (WHOLE_LINE, REDACTED, REDACTED)
        for fix in fixes
        if fix.key == WHOLE_LINE and WHOLE_LINE not in columns
    }
    for key in {fix.key for fix in fixes if fix.key in columns and columns[fix.key].name in masking.masks}:
        name, own = columns[key].name, [fix for fix in fixes if fix.key == key]
        one_column = replace(masking, protected=[each for each in masking.protected if each.name == name])
        values = pl.Series(name, [fix.old for fix in own] + [fix.new for fix in own], pl.String)
        masked = one_column.apply(values.to_frame())[name]
        if masking.masks[name] != CLEAR:
            masked = masked.cast(pl.String).fill_null(REDACTED)
        seen |= {fix: (name, masked[place], masked[len(own) + place]) for place, fix in enumerate(own)}
    ordered = sorted(seen, key=lambda fix: (fix.at.origin, fix.at, fix.key))
    return [ShownFix(sources.get(fix.at.origin, ""), fix.at.row, *seen[fix], by) for fix in ordered]
