"""The lines that `scrydon load --dry-run` prints."""

import shlex
from collections.abc import Iterator, Sequence

from ingest.mapping.suggesting import SuggestedColumn
from ingest.plan import Plan
from ingest.problems import counted, shorten
from ingest.recipe.drift import Drift
from scrydon.tables.loading import Proposal


def proposal_lines(proposal: Proposal) -> Iterator[str]:
    """Yield lines that say what a load would do to the columns and to the rows."""
    if proposal.drift:
        yield f"Matched: {counted(len(proposal.drift.matched), 'column')}"
        yield from drift_lines(proposal.drift)
    else:
        yield from (f"New: {column.name} {column.type}" for column in proposal.schema.included)
        yield f"Primary key: {', '.join(proposal.schema.primary_key) or 'none'}"
    for key, suggestion in proposal.suggestions.items():
        yield f"Sensitive: {key} looks {suggestion.level} ({suggestion.reason})"
    if proposal.plan:
        yield from plan_lines(proposal.plan)
    if receipt := proposal.loaded_before:
        yield f"The same file was loaded before, as version {receipt.version.number}."


def drift_lines(drift: Drift) -> Iterator[str]:
    """Yield a line for each way in which the file's columns differ from the table's."""
    types = {column.name: column.type for column in drift.schema.included}
    yield from (f"New: {pair.name} {types[pair.name]}" for pair in drift.new)
    yield from (f"Missing from the file: {name}" for name in drift.missing)
    yield from (f"Left out: {key}" for key in drift.ignored)
    if drift.key_change:
        yield f"Primary key: {drift.key_change}"
    for each in drift.drifting:
        changes = [f"{each.old_type} → {each.new_type}"] * (each.old_type != each.new_type)
        changes += ["becomes nullable"] * each.becomes_nullable
        changes += [f"{counted(each.misfits, 'value')} that cannot be loaded"] * bool(each.misfits)
        yield f"Drifting: {each.name}: {', '.join(changes)}"


def mapping_lines(suggestions: Sequence[SuggestedColumn]) -> Iterator[str]:
    """Yield a line for each suggested mapping, and one with the flags that accept them all."""
    yield from (f"Perhaps renamed: {each.name} to {each.key}. {each.reason}" for each in suggestions)
    if suggestions:
        flags = " ".join(f"--map {shlex.quote(f'{each.key}={each.name}')}" for each in suggestions)
        yield f"To accept {'it' if len(suggestions) == 1 else 'all'}, load the file with: {flags}"


def plan_lines(plan: Plan) -> Iterator[str]:
    """Yield the counts of rows that a load would change, and some of the changed cells."""
    yield (
        f"Rows: {plan.inserted:,} inserted, {plan.changed:,} changed, "
        f"{plan.unchanged:,} left alone, {plan.removed:,} removed"
    )
    for cell in plan.sample:
        place = ", ".join(f"{name} {shorten(value)}" for name, value in cell.key.items())
        yield f"  {place}: {cell.column} {_shown(cell.old)} → {_shown(cell.new)}"
    if plan.uncompared:
        yield f"Not compared, because they are masked for you: {', '.join(plan.uncompared)}"
    yield from (f"Unusual: {figure}" for figure in plan.unusual)


def _shown(value: str | None) -> str:
    return "NULL" if value is None else repr(shorten(value))
