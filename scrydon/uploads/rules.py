"""The rules of a draft's columns, as its uploader may see them, and the rules that its rows suggest."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from ingest import parts
from ingest.column_rules import NO_RULES
from ingest.schema import NO_EDIT, Column
from scrydon.tables.reading import TableView
from scrydon.tables.rules import reports
from scrydon.uploads.state import DraftState

if TYPE_CHECKING:
    from ingest.rules.proposing import ProposedRule


def with_rules_in_force(state: DraftState) -> list[Column]:
    """Return the columns that will be loaded, each with its table's rules under the uploader's own."""
    draft = state.draft
    stored = TableView(reader=draft.uploader, table=draft.table).schema.included if draft.table else ()
    rules = {column.name: column.rules for column in stored}
    return [
        replace(column, rules=draft.load.edits.get(column.key, NO_EDIT).ruled(rules.get(column.name, NO_RULES)))
        for column in state.proposal.schema.included
    ]


def locked_columns(state: DraftState) -> set[str]:
    """Return the physical names of the columns whose rules the uploader may not change."""
    if (table := state.draft.table) is None:
        return set()
    view = TableView(reader=state.draft.uploader, table=table)
    if view.is_filtered:
        return {column.name for column in state.proposal.schema.included}
    return set(table.classified.columns) - view.in_clear


def proposed_rules(state: DraftState, keys: Collection[str] = ()) -> "list[ProposedRule] | None":
    """Return rules for these columns, or else the first ones, with their effect. None until the file is checked."""
    from ingest.rules.proposing import propose

    check, draft = state.check, state.draft
    if not (check and state.all_rows_checked and check.profiles):
        return None
    locked = locked_columns(state)
    columns = [column for column in with_rules_in_force(state) if column.name not in locked]
    wanted = [each for each in columns if each.key in check.profiles and (not keys or each.key in keys)]
    wanted = wanted[: reports.MOST_COLUMNS_PROPOSED_FOR]
    rows, others = (
        parts.read_rows(check.folder, state.findings),
        reports.other_columns(draft.uploader, draft.team, draft.table, wanted),
    )
    return [
        proposed
        for each in wanted
        for may_list in [reports.may_list(each, draft.level)]
        for proposed in propose(rows, each, check.profiles[each.key], columns, others, may_list_values=may_list)
    ]
