"""The confirmation page, on which a person looks over a draft before its rows are loaded."""

from dataclasses import dataclass
from functools import cached_property

from django.core.paginator import Page, Paginator
from django.http import QueryDict

from ingest import contracts
from ingest.problems import Problem
from ingest.schema import LEVELS
from scrydon.governance.levels import OWNER
from scrydon.tables.forms.choices import AUDIENCE_LABELS
from scrydon.tables.models import Table
from scrydon.tables.records import digest
from scrydon.uploads import previews
from scrydon.uploads.models import Draft
from scrydon.uploads.page import bad_rows, first_rows, plan, questions, raw, settings
from scrydon.uploads.page.breaks import BreaksEditor
from scrydon.uploads.page.fields import FieldRow, field_rows
from scrydon.uploads.page.file_tab import FileTab
from scrydon.uploads.page.fixes import FixList
from scrydon.uploads.page.footer import Footer
from scrydon.uploads.page.mapping import MappingPanel
from scrydon.uploads.page.steps import StepsPanel
from scrydon.uploads.page.tokens import token_of
from scrydon.uploads.state import DraftState

TABS = ("fields", "file", "problems")
COLUMNS_A_PAGE = 40


@dataclass
class ConfirmationPage:
    """All that the page's templates show. Each part is worked out only if a template asks for it."""

    state: DraftState
    query: QueryDict
    """The address says what the person is looking at, with `tab`, `q`, `attention`, `page`, `open` and `role`."""

    levels = LEVELS
    targets = contracts.TARGETS
    audiences = {role: label for role, label in AUDIENCE_LABELS.items() if role != OWNER}

    @property
    def draft(self) -> Draft:
        return self.state.draft

    @property
    def poll_id(self) -> str:
        """Return the id of the element that polls. It changes whenever more than the progress has changed."""
        draft, check = self.draft, self.state.check
        status = draft.change and draft.change.status
        return (
            "poll-"
            + digest(
                draft.revision,
                draft.preview_hash,
                status,
                self.state.is_outdated or (check and (check.pk, check.stage, self._has_news_from_worker)),
            )[:16]
        )

    @cached_property
    def _has_news_from_worker(self) -> bool:
        """Tell whether a worker has kept the first rows and the suggested steps of a file that only it may open."""
        return bool(self.state.check and self.state.check.progress) and previews.needs_worker(self.draft)

    @property
    def tab(self) -> str:
        return tab if (tab := self.query.get("tab")) in TABS else TABS[0]

    @cached_property
    def fields(self) -> list[FieldRow]:
        return field_rows(self.state, self.query)

    @cached_property
    def needing_attention(self) -> list[FieldRow]:
        return [field for field in self.fields if field.needs_attention]

    @property
    def retyped(self) -> list[FieldRow]:
        """Return the columns whose type was changed by rows that the preview did not have."""
        return [field for field in self.needing_attention if field.is_retyped]

    @cached_property
    def matching_fields(self) -> list[FieldRow]:
        """Return the columns that pass the search and the filter for those that need attention."""
        wanted = self.query.get("q", "").strip()
        fields = self.needing_attention if self.query.get("attention") else self.fields
        return [field for field in fields if not wanted or field.column.matches(wanted)]

    @cached_property
    def visible_fields(self) -> "Page[FieldRow]":
        """Return the page of matching columns that the person is on."""
        return Paginator(self.matching_fields, COLUMNS_A_PAGE).get_page(self.query.get("page"))

    def keys(self, tokens: str) -> list[str]:
        """Return the keys of the columns that a control names. `all` means every column that the search finds."""
        wanted = set(tokens.split())
        if not self.state.readable:
            return []
        if "all" in wanted:
            return [field.column.key for field in self.matching_fields]
        keys = [*self.state.findings.columns, *self.state.orphans]
        return [key for key in keys if token_of(key) in wanted]

    @property
    def orphans(self) -> dict[str, str]:
        """Return the keys of edited columns that the file no longer has, each under its token."""
        return {token_of(key): key for key in self.state.orphans}

    @property
    def similar_tables(self) -> list[Table]:
        """Return the existing tables that the file could be loaded into, the closest first."""
        ids = self.draft.similar_tables if self.draft.preview and not self.draft.table else []
        tables = Table.objects.writable_by(self.draft.uploader).filter(pk__in=ids)
        return sorted(tables, key=lambda table: ids.index(str(table.pk)))

    @cached_property
    def settings(self) -> settings.SettingsPanel:
        return settings.SettingsPanel(self.state)

    @cached_property
    def steps(self) -> StepsPanel:
        return StepsPanel(self.state, self.query)

    @cached_property
    def questions(self) -> list[questions.QuestionGroup]:
        return questions.grouped(self.state.findings.questions)

    @cached_property
    def mapping(self) -> MappingPanel:
        return MappingPanel(self.state)

    @cached_property
    def plan(self) -> plan.LoadPlanView:
        return plan.LoadPlanView(self.state)

    @cached_property
    def first_rows(self) -> first_rows.RowsPreview | None:
        return first_rows.preview_rows(
            self.state, [field.column for field in self.visible_fields], self.query.get("role", "")
        )

    @property
    def rows_version(self) -> str:
        """Return a text that changes whenever the first rows may have, so that the page fetches them again."""
        draft, check = self.draft, self.state.check
        progress = check and (check.pk, check.all_rows_checked, self._has_news_from_worker)
        return digest(draft.load.choices, draft.level, draft.preview_hash, progress)[:16]

    @cached_property
    def file(self) -> FileTab:
        return FileTab(self.state, self.query)

    @cached_property
    def breaks(self) -> BreaksEditor | None:
        """Return the editor for the breaks, if the file is cut by position."""
        breaks = self.state.findings.options.breaks
        return BreaksEditor.of(breaks, self.raw_lines) if breaks and breaks != "none" else None

    @cached_property
    def causes(self) -> list[bad_rows.CauseWithRows]:
        return bad_rows.commonest_causes(self.state, self.fields)

    @cached_property
    def raw_lines(self) -> list[str]:
        in_force = self.settings.in_force
        return raw.first_lines(self.draft.files[0].input_file, in_force.encoding, in_force.member)

    @cached_property
    def fixes(self) -> FixList:
        return FixList(self.state)

    @cached_property
    def footer(self) -> Footer:
        return Footer(self.state)

    @property
    def load_problems(self) -> list[Problem]:
        """Return the check's problems, less those that are shown beside their column or under their step."""
        under_steps = [row.problem for row in self.steps.rows]
        return [each for each in self.footer.load_problems if each not in under_steps]
