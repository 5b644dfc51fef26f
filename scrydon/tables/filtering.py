"""Setting and removing a row filter. It is a change like any other, so one that may show more rows goes to review."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ingest.problems import Problem, Refusal
from ingest.schema import Column
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.governance import ColumnVisibility
from scrydon.governance.levels import MASKED_ROLES, OWNER
from scrydon.governance.risks import Risk
from scrydon.tables import changes
from scrydon.tables.effects import ChangeContext, Effect
from scrydon.tables.filters import Filter, column_named, predicate
from scrydon.tables.hidden_rows import needs_every_row
from scrydon.tables.models import Change, ChangeKind, Table
from scrydon.tables.records import Outcome, plain
from scrydon.tables.row_filters import RowFilter, audience_named, row_filters_of, sees_some_rows_only

MOST_TESTS = 50


def set_row_filter(
    *, actor: User | None, table: Table, audience: str, tests: Sequence[Filter], key: str = ""
) -> Change:
    """Submit a change after which `audience`, such as `viewer` or `person:ann`, gets only the rows that pass.

    The tests take the place of those that the audience had. With none, its filter is removed.
    """
    require(table.team, actor, Role.ANALYST)
    if earlier := changes.submitted(actor=actor, team=table.team, key=key):
        return earlier
    role, person = _audience(audience, table, is_removal=not tests)
    if len(tests) > MOST_TESTS:
        raise Refusal(
            Problem("too-many-tests", f"A row filter can have at most {MOST_TESTS} conditions.", setting="where")
        )
    shown = ColumnVisibility.of(actor, table.team).columns(table.schema.included, table.level)
    named = (replace(test, column=column_named(test.column, shown).name) for test in tests)
    request = RowFilterEdit(role, person, tuple(dict.fromkeys(named)), filter_of(table, role, person))
    return changes.submit(actor=actor, team=table.team, table=table, kind=ChangeKind.FILTER, request=request, key=key)


def filter_of(table: Table, role: str, person: int | None) -> RowFilter | None:
    """Return the filter of one role or one person, if they have one."""
    return next((each for each in row_filters_of(table) if (each.role, each.person) == (role, person)), None)


@dataclass(frozen=True)
class RowFilterEdit:
    """A request to give a role or a person other tests, provided that their filter is still the one it was."""

    role: str
    person: int | None
    tests: tuple[Filter, ...]
    before: RowFilter | None

    @property
    def after(self) -> RowFilter:
        """Return the filter that is asked for, without the types of its columns. A removal's has no tests."""
        return RowFilter(role=self.role, person=self.person, tests=self.tests, types={})

    def effect(self, context: ChangeContext) -> Effect:
        """Return the effect of the edit, or raise a Refusal if the author may not make it."""
        table, old = context.existing, self.before
        if problem := self.obstacle(context.author, table):
            raise Refusal(problem)
        if filter_of(table, self.role, self.person) != old:
            raise Refusal(Problem("filter-changed", "This row filter has just been changed.", "Look at it again."))
        predicate(self.tests, table.schema.included)  # Refuses a value that does not fit its column.
        types = {test.column: table.classified.columns[test.column].type for test in self.tests}
        new = replace(self.after, types=types) if self.tests else None
        if set(self.tests) == set(old.tests if old else ()) and not (old and old.is_broken):
            raise Refusal(Problem("nothing-to-change", "Nothing was changed: the rows are filtered that way already."))
        whose = f"row filter for {self.after.audience_in_words}"
        loosens = old is not None and not (new and new.is_within(old))
        verb = "Remove" if new is None else "Set" if old is None else "Loosen" if loosens else "Tighten"
        risk = Risk(
            "filter-loosened", f"The {whose} is {'changed, and may let more rows through' if new else 'removed'}."
        )
        filters = [each for each in (*row_filters_of(table), new) if each and each != old]
        return Effect(
            outcome=Outcome(
                summary=f"{verb} the {whose}", schema=table.schema, level=table.level, row_filters=plain(filters)
            ),
            risks=(risk,) if loosens else (),
            commit=lambda _, __: table.current.snapshot,
            writes_to_delta=False,
        )

    def obstacle(self, actor: User | None, table: Table) -> Problem | None:
        """Return why this person may neither make the edit nor approve it, if they may not.

        Which rows pass a test tells something about their values, so the tested columns must be theirs in clear.
        """
        if sees_some_rows_only(actor, table):
            return needs_every_row("change its row filters")
        visibility, columns = ColumnVisibility.of(actor, table.team), _columns_now_or_dropped(table)
        for test in (*self.tests, *(self.before.tests if self.before else ())):
            if not visibility.in_clear(columns[test.column], table.level):
                message = "Only someone who sees a column unmasked may change a row filter that tests it."
                return Problem("not-in-clear", message, "Ask an owner of the team.")
        return None


def _columns_now_or_dropped(table: Table) -> dict[str, Column]:
    return {name: each.column for name, each in table.dropped.items()} | table.classified.columns


def _audience(name: str, table: Table, *, is_removal: bool) -> tuple[str, int | None]:
    """Return the role or the person's id that a filter is stored under.

    The filter of someone who has since left the team, or become an owner, can still be removed.
    """
    role, person = audience_named(name, table.team, or_former_member=is_removal)
    if person and (is_removal or role != OWNER):
        return "", person.pk
    if role not in MASKED_ROLES:
        message = "Owners always see every row." if role == OWNER else "There is no such role."
        fix = f"Choose one of {', '.join(MASKED_ROLES)}, or a member who is not an owner."
        raise Refusal(Problem("unknown-role", message, fix, setting="audience"))
    return role, None
