"""A draft is confirmed only as the person saw it, whatever another tab or a colleague has done since."""

from dataclasses import dataclass

from ingest.problems import Problem, Refusal, refuse
from scrydon.tables.records import digest
from scrydon.uploads.standing import NO_EDIT, Standing

MARK_LENGTH = 12

EDITED_ELSEWHERE = Problem(
    "draft-changed",
    "This draft was edited elsewhere, perhaps in another tab, so nothing was written.",
    "Look at its name, level and fields as they are now, then try again.",
)
TABLE_CHANGED = Problem(
    "draft-changed",
    "The table has changed since this plan was shown, so nothing was written.",
    "Look at the new plan, then try again.",
)
FIGURES_CHANGED = Problem(
    "draft-changed",
    "The draft or its table changed after these figures were shown, so nothing was written.",
    "Look at the new figures, then try again.",
)


@dataclass(frozen=True, kw_only=True)
class Shown:
    """What a person was looking at when they confirmed a draft. A field that is None is not compared."""

    revision: int | None = None
    """The draft's revision, counting the person's own edits that were still on their way."""
    table_version: str | None = None
    """As `table_version` gives it."""
    check: str | None = None
    """The id of the finished check, or empty text if there was none."""
    figures: frozenset[str] | None = None
    """As `figures` gives them. With these, a later check will do if it has nothing new to say."""

    def require_current(self, standing: Standing) -> None:
        """Raise a Refusal if the draft cannot be confirmed as it was shown, with the first reason that applies."""
        is_same_check = self.check is None or (standing.check is not None and self.check == str(standing.check.pk))
        if self.revision not in (None, standing.draft.revision):
            raise Refusal(EDITED_ELSEWHERE)
        if self._table_has_changed(standing):
            raise Refusal(TABLE_CHANGED)
        if self.check and not is_same_check and self.figures is None:
            raise Refusal(FIGURES_CHANGED)
        refuse(standing.obstacles)
        if not is_same_check and not figures(standing) <= (self.figures or frozenset()):
            raise Refusal(FIGURES_CHANGED)

    def _table_has_changed(self, standing: Standing) -> bool:
        """Choosing another table is an edit of the draft, and no change to a table."""
        table, shown = standing.draft.table, self.table_version or ""
        return table is not None and shown.startswith(str(table.pk)) and shown != table_version(standing)


def table_version(standing: Standing) -> str:
    """The id, version and level of the table that the draft is going into, or empty text for a new table."""
    table = standing.draft.table
    return f"{table.pk} {table.published_id} {table.level}" if table else ""


def figures(standing: Standing) -> frozenset[str]:
    """A short hash of each result of the finished check that a person must have seen before the rows are loaded.

    One stands for the settings, the counts of rows and the plan. There is another for each column whose type is
    neither the preview's nor the person's own choice.
    """
    load, findings = standing.draft.load, standing.findings
    plan, drift = standing.proposal.plan, standing.proposal.drift
    set_aside = findings.bad_rows if load.bad_rows == "skip" else 0
    planned = plan and (plan.mode, plan.inserted, plan.changed, plan.removed)
    results: list[object] = [(load.options, table_version(standing), set_aside, planned, drift and drift.key_change)]
    for column in findings.schema.included:
        previewed = standing.previewed.get(column.key)
        if not load.edits.get(column.key, NO_EDIT).type and (previewed is None or previewed.type != column.type):
            results.append((column.key, column.type))
    return frozenset(digest(result)[:MARK_LENGTH] for result in results)
