"""The rounds of a change: an author's tries at one thing, and what reviewers amended on the way."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.db.models import Q

from ingest.schema import Schema
from scrydon.governance.levels import is_lower
from scrydon.governance.risks import Classified, Risk
from scrydon.tables.differences import MASK_FIELDS, PROTECTIVE, Difference, value_of
from scrydon.tables.effects import ChangeContext
from scrydon.tables.models import Change, ChangeKind, Status, Table
from scrydon.tables.records import Outcome

MOST_ROUNDS = 20
WHOLE = ""
"""This stands for the table itself where a column's name is expected."""

_TRIED_AGAIN = (Status.RETURNED, Status.WITHDRAWN, Status.VOID)


@dataclass(frozen=True)
class Undone:
    """Something that a reviewer amended in an earlier round, and that is now proposed otherwise."""

    by: str
    amended: Difference
    """The reviewer's amendment, which names the column as the latest round does."""
    now: str

    def __str__(self) -> str:
        amended = self.amended
        return (
            f"{self.by or 'The operator'} set “{amended.label}” for {amended.shown_name or 'the table'}"
            f" to “{amended.new_label}”, but this submission has “{amended.label_of_value(self.now)}”."
        )


def previous_round(context: ChangeContext, kind: ChangeKind, name: str, submitted: Change | None) -> Change | None:
    """Return the round that a new submission follows, if there is one. `name` is that of a new table.

    A draft knows what was last `submitted` from it, so its rounds hold together when the table is renamed. Anything
    else follows its author's last change of that kind to that table, if that one was left to be tried again.
    """
    alike = Change.objects.filter(team=context.team, author=context.author, kind=kind, table=context.table)
    if submitted and alike.filter(pk=submitted.pk, status__in=(*_TRIED_AGAIN, Status.REJECTED)).exists():
        return submitted
    last = (alike if context.table else alike.filter(table_name=name, led_to=None)).light().first()
    return last if last and last.status in _TRIED_AGAIN else None


def earlier(change: Change) -> list[Change]:
    """Return the rounds that led up to this one, newest first."""
    return _this_and_earlier(change.previous)


def link_to_new_table(change: Change, table: Table) -> None:
    """Link the other tries at making a new table to it, so that its masks and purges cover them."""
    tries = Q(pk__in=[each.pk for each in earlier(change)]) | Q(table_name=table.name, led_to=None)
    Change.objects.filter(tries, team=table.team, table=None).exclude(pk=change.pk).update(led_to=table)


def later_names(then: Schema, now: Schema) -> dict[str, str]:
    """Map each column's name in an earlier round to its name now. A column that is gone has no entry."""
    by_key, names = {column.key: column.name for column in now.included}, {column.name for column in now.included}
    kept = {column.name: column.name for column in then.included if column.name in names}
    renamed = {column.name: by_key[column.key] for column in then.included if column.key in by_key}
    return {WHOLE: WHOLE} | kept | renamed


def undone(previous: Change | None, proposed: Classified) -> list[Undone]:
    """Return the amendments of the rounds up to `previous` that the proposed schema does not keep."""
    last = {(each.column, each.field): (by, each) for by, each in _amended(previous, proposed.schema)}
    found = (Undone(by, each, value_of(proposed, each.column, each.field)) for by, each in last.values())
    return [each for each in found if each.now != each.amended.new]


def risks_of_undoing(previous: Change | None, proposed: Classified) -> list[Risk]:
    """Return a risk for each level or mask that a reviewer set and this round takes back, so that one sees it."""
    risks = []
    for each in (found.amended for found in undone(previous, proposed) if found.amended.field in PROTECTIVE):
        code, what = ("masks-undone", "masks") if each.field in MASK_FIELDS else ("level-undone", "level")
        reason = f"A reviewer's amendment to the {what} of {each.shown_name or 'the table'} is not kept."
        risks.append(Risk(code, reason, each.column))
    return list(dict.fromkeys(risks))


def levels_set_by_reviewers(last: Change | None, schema: Schema) -> dict[str, str]:
    """Return who amended each column's level, by physical name, for the columns that still have that level."""
    amended = {each.column: (by, each.new) for by, each in _amended(last, schema) if each.field == "classification"}
    levels = {column.name: column.classification for column in schema.included}
    return {name: by or "The operator" for name, (by, level) in amended.items() if levels.get(name) == level}


def with_dismissals_credited(change: Change, outcome: Outcome) -> Outcome:
    """Return the outcome with each dismissed suggestion credited to whoever took the level below it.

    That is the author, unless a reviewer did. A reviewer who gave the column its kind brought the suggestion about, so
    the level before that was not below it.
    """
    dismissed = dict(outcome.dismissed)
    amended = list(_amended(change, outcome.schema))
    levels = [(by, each) for by, each in amended if each.field in ("level", "classification")]
    kinds = {(by, each.column) for by, each in amended if each.field == "kind"}
    for name, dismissal in outcome.dismissed.items():
        for by, each in levels:
            was_below = is_lower(each.old, dismissal.level) and (by, name) not in kinds
            is_below = is_lower(each.new, dismissal.level)
            if each.column in (name, WHOLE) and was_below != is_below:
                dismissed[name] = replace(dismissal, by=by) if is_below else dismissal
    return replace(outcome, dismissed=dismissed)


def _this_and_earlier(change: Change | None) -> list[Change]:
    found: list[Change] = []
    while change and len(found) < MOST_ROUNDS:
        found.append(change)
        change = change.previous
    return found


def _amended(last: Change | None, schema: Schema) -> Iterator[tuple[str, Difference]]:
    """Yield who amended what in the rounds up to the last, oldest first, by the names that `schema` has."""
    for change in reversed(_this_and_earlier(last)):
        amendments = change.amendments
        names = later_names(change.outcome.schema, schema) if amendments else {}
        shown = {WHOLE: WHOLE} | {column.name: column.shown_name for column in schema.included if amendments}
        for amendment in amendments:
            for each in amendment.differences:
                if each.column in names:
                    yield amendment.by, replace(each, column=names[each.column], known_as=shown[names[each.column]])
