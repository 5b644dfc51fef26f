"""The confirmation page. Each part is worked out only if the template asks for it."""

from dataclasses import dataclass
from functools import cached_property

from django.core.paginator import Page, Paginator
from django.http import QueryDict

from ingest import contracts
from ingest.schema import LEVELS
from scrydon.governance.levels import OWNER
from scrydon.tables.forms.choices import AUDIENCE_LABELS
from scrydon.tables.models import Table
from scrydon.tables.records import digest
from scrydon.uploads.models import Draft
from scrydon.uploads.page import causes, grid, plan, questions, raw, settings
from scrydon.uploads.page.fields import Field, fields_of
from scrydon.uploads.page.footer import Footer
from scrydon.uploads.page.tokens import token_of
from scrydon.uploads.state import DraftState

TABS = ("fields", "data", "problems", "raw")
COLUMNS_A_PAGE = 40


@dataclass
class Confirmation:
    state: DraftState
    query: QueryDict
    """What the person is looking at: tab, q, attention, page, open, role."""

    levels = LEVELS
    targets = contracts.TARGETS
    audiences = {role: label for role, label in AUDIENCE_LABELS.items() if role != OWNER}

    @property
    def draft(self) -> Draft:
        return self.state.draft

    @property
    def poll(self) -> str:
        """The id of the element that polls. It changes whenever more than the progress has."""
        draft, check = self.draft, self.state.check
        status = draft.change and draft.change.status
        return (
            "poll-"
            + digest(
                draft.revision,
                draft.preview_hash,
                status,
                self.state.is_outdated or (check and (check.pk, check.stage, check.progress > 0)),
            )[:16]
        )

    @property
    def tab(self) -> str:
        return tab if (tab := self.query.get("tab")) in TABS else TABS[0]

    @cached_property
    def fields(self) -> list[Field]:
        return fields_of(self.state, self.query)

    @cached_property
    def needing_attention(self) -> list[Field]:
        return [field for field in self.fields if field.needs_attention]

    @property
    def retyped(self) -> list[Field]:
        return [field for field in self.needing_attention if field.is_retyped]

    @cached_property
    def found(self) -> list[Field]:
        wanted = self.query.get("q", "").strip()
        fields = self.needing_attention if self.query.get("attention") else self.fields
        return [field for field in fields if not wanted or field.column.matches(wanted)]

    @cached_property
    def shown(self) -> "Page[Field]":
        return Paginator(self.found, COLUMNS_A_PAGE).get_page(self.query.get("page"))

    def keys(self, tokens: str) -> list[str]:
        """The keys of the columns that a control names. `all` is every column that the search finds."""
        wanted = set(tokens.split())
        if not self.state.readable:
            return []
        if "all" in wanted:
            return [field.column.key for field in self.found]
        keys = [*self.state.findings.columns, *self.state.orphans]
        return [key for key in keys if token_of(key) in wanted]

    @property
    def orphans(self) -> dict[str, str]:
        return {token_of(key): key for key in self.state.orphans}

    @property
    def similar_tables(self) -> list[Table]:
        ids = self.draft.similar_tables if self.draft.preview and not self.draft.table else []
        tables = Table.objects.writable_by(self.draft.uploader).filter(pk__in=ids)
        return sorted(tables, key=lambda table: ids.index(str(table.pk)))

    @cached_property
    def settings(self) -> settings.Panel:
        return settings.Panel(self.state)

    @cached_property
    def questions(self) -> list[questions.Group]:
        return questions.grouped(self.state.findings.questions)

    @cached_property
    def plan(self) -> plan.Outlook:
        return plan.Outlook(self.state)

    @cached_property
    def grid(self) -> grid.Grid:
        return grid.grid_of(self.state, [field.column for field in self.shown], self.query.get("role", ""))

    @cached_property
    def causes(self) -> list[causes.Listed]:
        return causes.listed(self.state, self.fields)

    @cached_property
    def raw_lines(self) -> list[str]:
        return raw.first_lines(self.draft.files[0].source, self.settings.in_force.encoding)

    @cached_property
    def footer(self) -> Footer:
        return Footer(self.state)
