"""A change as one reader may see it. A file is in clear for its uploader; others get the masks proposed for them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import polars as pl
from django.core.exceptions import PermissionDenied

from ingest import store
from ingest.bad_cells import BadRow, BadRows
from ingest.column_rules import RuleWarning
from ingest.exports import bad_rows
from ingest.findings import Findings
from ingest.fixes import RowId
from ingest.plan import Plan
from ingest.problems import Problem, Refusal, refuse
from ingest.recipe import Recipe
from ingest.recipe.drift import Drift
from ingest.recipe.memory import remember, replaced_recipe
from ingest.schema import Column
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.governance import ColumnVisibility
from scrydon.governance.levels import RESTRICTED, under
from scrydon.governance.masks import REDACTED
from scrydon.governance.risks import reasons_for
from scrydon.tables import deciding, rounds
from scrydon.tables.correcting import Correction
from scrydon.tables.differences import Difference
from scrydon.tables.filtering import RowFilterEdit
from scrydon.tables.filters import Filter
from scrydon.tables.loading.objections import against_mending
from scrydon.tables.loading.proposed_schema import ProposedSchema, propose_schema
from scrydon.tables.loading.request import LoadRequest, plan_for
from scrydon.tables.models import Change, ChangeKind, RecipeVersion, Status, Table
from scrydon.tables.reading.fixes import ShownFix, through_masks
from scrydon.tables.reading.history import shown_filters, withheld, withheld_in
from scrydon.tables.reading.masking import Masking, visibility_of
from scrydon.tables.reading.row_filters import ShownRowFilter, filters_through_masks
from scrydon.tables.reading.rules import columns_of_version, names_rules, with_rule_values, with_rules_shown
from scrydon.tables.reading.steps import ShownStep, hidden_among, shown_steps
from scrydon.tables.reading.table_view import PAGE_ROWS
from scrydon.tables.records import Amendment
from scrydon.tables.row_filters import FilteredTable, RowVisibility, sees_some_rows_only

_LARGE = ("published__stored_snapshot", "published__profiles", "published__schema_version__diff")


class ChangeView:
    """A change's reasons, columns, rows and plan, through the masks of one reader."""

    def __init__(self, *, reader: User | None, change: Change, view_as: str = "") -> None:
        self._own = reader is None or reader == change.author
        require(change.team, reader, Role.VIEWER if self._own or change.status == Status.APPLIED else Role.ADMIN)
        self._is_filtered = change.table is not None and sees_some_rows_only(reader, change.table)
        if self._is_filtered and not self._own and change.kind != ChangeKind.FILTER:
            raise PermissionDenied(
                "You cannot open other people's changes, because they may show rows that are hidden from you."
            )
        self.reader, self.change, self._view_as = reader, change, view_as
        self._visibility = replace(visibility_of(reader, change.team, view_as), is_filtered=self._is_filtered)
        self._file_visibility = ColumnVisibility(()) if self._own and not view_as else self._visibility
        self._withheld = withheld_in(change, self._visibility)
        self._request = deciding.request_of(change) if change.request else None

    @property
    def reasons(self) -> tuple[str, ...]:
        """Return why the change is risky, without naming a column that is withheld from the reader."""
        return reasons_for(self.change.risks, self._withheld)

    @staticmethod
    def reasons_of(*, reader: User, changes: Sequence[Change]) -> dict[Change, tuple[str, ...]]:
        """Return the reasons of each change in a list, with no query for a waiting one.

        Reasons about a whole table come first, and routine ones last.
        """
        visibilities = {team.pk: ColumnVisibility.of(reader, team) for team in {change.team for change in changes}}
        for team in {change.team for change in changes if change.author_id != reader.pk}:
            require(team, reader, Role.ADMIN)
        tables = Table.objects.filter(pk__in={change.target_id for change in changes})
        light = tables.select_related("published__schema_version").defer(*_LARGE)
        hidden: dict[object, set[str]] = {table.pk: withheld(table, visibilities[table.team_id]) for table in light}

        def reasons(change: Change) -> tuple[str, ...]:
            risks = sorted(change.risks, key=lambda risk: (bool(risk.column), risk.is_routine))
            if change.status in (Status.WAITING, Status.APPLIED) and not change.led_to_id:
                return reasons_for(risks, hidden.get(change.table_id, ()))
            return reasons_for(risks, withheld_in(change, visibilities[change.team_id]))  # It may have older names.

        return {change: reasons(change) for change in changes}

    @property
    def differences(self) -> list[Difference]:
        """Return how the change alters the columns that the reader may know of."""
        found = [each for each in self.change.differences if each.column not in self._withheld]
        return with_rule_values(found, self._columns_before, self.proposed) if names_rules(found) else found

    @property
    def _columns_before(self) -> tuple[Column, ...]:
        """Return the columns that the change begins with. For one that ended unapplied, they are no longer known."""
        change, table = self.change, self.change.table
        if table is None or change.status not in (Status.WAITING, Status.APPLIED):
            return ()
        number = table.current.number if self._waits else change.version.number - 1
        return columns_of_version(table, number, self._visibility) if number else ()

    @property
    def warnings(self) -> list[RuleWarning]:
        """Return how many of a load's rows break each rule that only warns, as far as the reader may know."""
        delivery = self.change.outcome.delivery
        return self._visibility.warnings(delivery.warnings, self._protected) if delivery and delivery.warnings else []

    @property
    def amendments(self) -> list[Amendment]:
        """Return what reviewers altered in this round, oldest first."""
        shown = (
            replace(
                amendment, differences=[each for each in amendment.differences if each.column not in self._withheld]
            )
            for amendment in self.change.amendments
        )
        return [amendment for amendment in shown if amendment.differences]

    @property
    def undone(self) -> list[rounds.Undone]:
        """Return what reviewers altered in earlier rounds and this round does not keep."""
        found = rounds.undone(self.change.previous, self.change.outcome.classified)
        return [each for each in found if each.amended.column not in self._withheld]

    @property
    def proposed(self) -> tuple[Column, ...]:
        """Return the table's columns as the change would leave them, including new restricted ones."""
        change = self.change
        known = (column for column in change.outcome.schema.included if column.name not in self._withheld)
        name = change.table.name if change.table else change.table_name
        return with_rules_shown(known, self._protected, self._visibility, change.team, name)

    @property
    def filters(self) -> list[Filter]:
        """Return the filters of a deletion or a replace, with the values that are masked for the reader redacted."""
        clear = [column.name for column in self._protected if self._visibility.in_clear(column)]
        return shown_filters(self.change, clear, self._withheld)

    @property
    def row_filters(self) -> list[ShownRowFilter | None]:
        """Return a row filter before and after the change, with None for no filter. Any other change gives neither."""
        request, table = self._request, self.change.table
        if not (table and isinstance(request, RowFilterEdit)):
            return []
        return [
            filters_through_masks([each], self.reader, table, redact=self._is_filtered)[0]
            if each and each.tests
            else None
            for each in (request.before, request.after)
        ]

    @property
    def steps(self) -> list[tuple[str, ShownStep]]:
        """Return a load's steps through the reader's masks. On an existing table, some are "New" or "Removed"."""
        if not isinstance(self._request, LoadRequest) or self._request.checked.recipe.own_file:
            return []
        before = self._recipes_before
        after = remember(before, self._request.checked.recipe, self._findings, self.change.outcome.schema)
        replaced = replaced_recipe(before, after)
        former = replaced or Recipe()
        # A new source, such as the same report in another format, takes over the steps of another.
        usual = {step for each in ([replaced] if replaced else before) for step in each.steps}
        # Steps that the table had are not the uploader's own, so the uploader's masks cover them too.
        hidden = hidden_among(before, self._recipe_history, self._protected, self._visibility)
        own = zip(after[0].steps, shown_steps(after[0], self._protected, self._file_visibility), strict=True)
        old = zip(former.steps, shown_steps(former, self._protected, self._visibility), strict=True)
        return [
            *(("New" if before and step not in usual else "", hidden.get(step, shown)) for step, shown in own),
            *(("Removed", shown) for step, shown in old if step not in after[0].steps),
        ]

    @property
    def _recipe_history(self) -> list[RecipeVersion]:
        """Return all the recipes that the table had before this change."""
        if (table := self.change.table) is None:
            return []
        if self.change.status != Status.APPLIED:
            return list(table.recipe_versions.all())
        earlier = table.versions.filter(number__lt=self.change.version.number)
        return list(table.recipe_versions.filter(pk__in=earlier.values("recipes")))

    @property
    def _recipes_before(self) -> tuple[Recipe, ...]:
        table = self.change.table
        if table is None or self.change.status != Status.APPLIED:
            return table.recipes if table else ()
        earlier = table.versions.filter(number=self.change.version.number - 1).first()
        return earlier.recipes.recipes if earlier and earlier.recipes else ()

    @property
    def has_file(self) -> bool:
        """Tell whether this is a load whose file is kept: all of it while it waits, and its bad rows once applied."""
        return isinstance(self._request, LoadRequest)

    @property
    def columns(self) -> tuple[Column, ...]:
        """Return the columns of the frame that `rows` gives."""
        return self._masking.columns

    @property
    def masks(self) -> dict[str, str]:
        """Return the reader's mask for each of the file's columns that is not withheld, by physical name."""
        return self._masking.masks

    def rows(self, *, offset: int = 0, limit: int = PAGE_ROWS) -> pl.DataFrame:
        """Return a page of the good rows of a load that waits. Any other load gives none."""
        scanned = store.CheckedRows(self.change.folder, self._findings).table
        if self._waits and (others := self._rows_viewed_as):
            scanned = FilteredTable.of(scanned, others.passes(self._findings.schema.included))
        self._masking.note("change.read_in_clear", self.change)
        return self._masking.apply(scanned.page(offset, limit) if self._waits else scanned.rows([]).collect())

    def drift(self) -> Drift | None:
        """Return how a waiting load's columns differ from its table's, or None for any other change."""
        return (
            self._proposed_schema.drift.without(self._withheld) if self._plans and self._proposed_schema.drift else None
        )

    def plan(self) -> Plan | None:
        """Return what a waiting load would do to its table's rows, or None for any other change."""
        if not self._plans:
            return None
        return plan_for(
            self.reader, self._load, deciding.context_of(self.change), self._proposed_schema, self._withheld
        )

    def problems(self, *, offset: int = 0, limit: int = PAGE_ROWS) -> list[Problem]:
        """Tell why rows are bad, quoting only the values that the reader would get in `bad_rows`."""
        if self._rows_viewed_as:
            return []
        masking = self._masking
        clear = {column.key for column in self._findings.schema.included if column.name in self._quotable}
        shown = [column.key for column in self._findings.schema.included if column.name in masking.masks]
        # The file's own header of a moved cell may be a masked value by now, or that of a withheld column.
        headers = {column.key: column.header for column in self._findings.schema.included}
        whole_row = pl.col("key").fill_null("") == ""
        found = bad_rows.problems(self.change.folder, self._findings).filter(whole_row | pl.col("key").is_in(shown))
        masking.note("change.read_in_clear", self.change)
        return [
            Problem(code=each["code"], message=each["message"], row=each["cell_row"], column=column, value=value)
            for each in found.slice(offset, limit).collect().iter_rows(named=True)
            for column in [each["column"] if self._sees_shifted_rows else headers.get(each["key"])]
            for may_see_row in [each[bad_rows.IN_PLACE] or self._sees_shifted_rows]
            for value in [each["value"] if self._sees_all or (may_see_row and each["key"] in clear) else None]
        ]

    def bad_rows(self) -> Iterator[bytes]:
        """Give a CSV file to mend and upload again. Of a row that the reader may not see, it has only the number."""
        masking, findings = self._masking, self._findings
        written = bad_rows.cell_columns(findings)
        read = bad_rows.batches(self.change.folder, findings, findings.schema.included, self._mended_since)
        masking.note("change.bad_rows_exported", self.change, always=True)
        if self._sees_all:
            return bad_rows.as_csv(read, written, bad_rows.note_for(self.change.folder, findings, written))
        # The reasons name columns, and unsplit text holds the cells of them all.
        reason = pl.col(bad_rows.REASON).str.extract(r"^(.*?row \d+)")
        is_shown = pl.col(bad_rows.UNSPLIT).is_null() & (pl.col(bad_rows.IN_PLACE) | self._sees_shifted_rows)
        # With a cell past the last header, a hidden row stays bad if the file is uploaded.
        unsplit = pl.when(~is_shown).then(pl.lit(REDACTED)).alias(bad_rows.UNSPLIT)

        def with_masks(batch: pl.DataFrame) -> pl.DataFrame:
            shown = batch.select(is_shown).to_series()
            cells = masking.apply(batch).select(pl.when(shown).then(pl.all()).name.keep())
            return batch.select(reason, unsplit).hstack(cells)

        columns = [column for column in written if column.name in masking.masks]
        return bad_rows.as_csv(map(with_masks, read), columns, bad_rows.note_for(self.change.folder, findings, columns))

    @cached_property
    def fixes(self) -> list[ShownFix]:
        """Return what was typed over or left out by hand, for as long as the change's values are kept."""
        change, request = self.change, self._request
        by = change.author.username if change.author else "operator"
        if isinstance(request, Correction):
            columns = {column.name: column for column in self._protected if column.name == request.column}
            masking = Masking(self.reader, change.team, change.target_id, self._visibility, list(columns.values()))
            masking.note("change.read_in_clear", change)
            number = request.own_number if self._is_filtered else None
            return through_masks([replace(request.fix, at=RowId(number or request.row))], columns, masking, {}, by)
        if not isinstance(request, LoadRequest) or not (request.load.fixes or request.load.mends):
            return []
        fixes, of_file = request.load.fixes, self
        if (mends := request.load.mends) and change.table:
            earlier = change.table.version(mends.version).change
            if self._is_filtered and earlier.author != self.reader:
                return []
            fixes, of_file = mends.fixes, ChangeView(reader=self.reader, change=earlier, view_as=self._view_as)
        if not of_file._sees_shifted_rows:  # The faulty value may belong to a column that is masked for them.
            fixes = tuple(replace(fix, old=REDACTED) for fix in fixes)
        self._masking.note("change.read_in_clear", change)
        sources = {part.origin.index: part.source for part in of_file._findings.parts}
        columns = {each.key: each for each in self._findings.schema.included}
        return through_masks(fixes, columns, self._masking, sources, by, sees_lines=of_file._sees_lines)

    def set_aside(self) -> BadRows:
        """Return an applied load's bad rows that are not mended yet, to a reader who may mend them.

        Rows that are shown to the reader must pass through `quoted`.
        """
        require(self.change.team, self.reader, Role.ANALYST)
        if not self._sees_shifted_rows:
            message = "These rows can be mended only by their uploader, or by someone who sees every column unmasked."
            raise Refusal(Problem("not-in-clear", message, "Ask an owner."))
        refuse(against_mending(self.change.version.table, self.change.version.number))
        return BadRows(self.change.folder, self._findings, self._mended_since, may_retype_lines=self._sees_all)

    def quoted(self, rows: Sequence[BadRow]) -> list[BadRow]:
        """Return rows of `set_aside` without the columns that were left out, and any text that is not the reader's."""
        self._masking.note("change.read_in_clear", self.change)
        loaded = {column.key for column in self._findings.schema.included}
        return [
            replace(
                row,
                cells={key: value for key, value in row.cells.items() if key in loaded},
                text=row.text if self._sees_all or row.text is None else REDACTED,
            )
            for row in rows
        ]

    @cached_property
    def _rows_viewed_as(self) -> RowVisibility | None:
        """Return the row filters of the role that the reader views as, if it has any."""
        table = self.change.table
        found = RowVisibility.of(self.reader, table, self._view_as) if table and self._view_as else None
        return found if found and found.is_filtered else None

    @property
    def _mended_since(self) -> set[RowId]:
        return self.change.receipt.rows_mended_since if self.change.status == Status.APPLIED else set()

    @property
    def _waits(self) -> bool:
        return self.change.status == Status.WAITING

    @property
    def _plans(self) -> bool:
        return self._waits and self.has_file and self.change.table is not None

    @property
    def _load(self) -> LoadRequest:
        if not isinstance(self._request, LoadRequest):
            raise Refusal(Problem("file-not-kept", "No rows of a file are kept for this change."))
        return self._request

    @property
    def _findings(self) -> Findings:
        return self._load.checked.findings

    @cached_property
    def _proposed_schema(self) -> ProposedSchema:
        return propose_schema(self.change.team, self.change.table, self._load.load, self._load.checked)

    @cached_property
    def _protected(self) -> tuple[Column, ...]:
        change, outcome = self.change, self.change.outcome
        if change.table is None:
            return tuple(under(column, outcome.level) for column in outcome.schema.included)
        number = change.version.number if change.status == Status.APPLIED else change.table.current.number + 1
        return change.table.protected(outcome.classified, number)

    @cached_property
    def _masking(self) -> Masking:
        in_file = {column.name for column in self._findings.schema.included}
        columns = [column for column in self._protected if column.name in in_file]
        return Masking(self.reader, self.change.team, self.change.target_id, self._file_visibility, columns)

    @cached_property
    def _quotable(self) -> set[str]:
        """Return the columns whose values a problem may quote.

        A repeated key is quoted whole, so one masked column of it covers the others.
        """
        clear, key = {column.name for column in self._masking.clear}, set(self._findings.schema.primary_key)
        return clear if key <= clear else clear - key

    @cached_property
    def _sees_shifted_rows(self) -> bool:
        """Tell whether the reader may see a row whose cells may be out of place.

        Masks go by position, so that takes having no column masked.

        A column that was left out has no level, so here it counts as restricted.
        """
        left_out = (under(column, RESTRICTED) for column in self._left_out)
        return all(map(self._file_visibility.in_clear, (*self._protected, *left_out)))

    @cached_property
    def _sees_all(self) -> bool:
        """Tell whether the reader may see bad rows whole. A column that was left out is the uploader's alone.

        Other unsplit text counts as restricted, since it is in no column and was not searched for sensitive values.
        """
        has_unsplit = any(not cause.key for cause in self._findings.causes)
        return self._sees_lines or (self._sees_shifted_rows and not self._left_out and not has_unsplit)

    @cached_property
    def _sees_lines(self) -> bool:
        """Tell whether the reader may see the file's lines as text, which hold the cells of every column."""
        sees_restricted = all(self._file_visibility.in_clear(under(column, RESTRICTED)) for column in self._protected)
        return not self._file_visibility.roles or (self._sees_shifted_rows and not self._left_out and sees_restricted)

    @property
    def _left_out(self) -> list[Column]:
        return [each for each in self._findings.schema.columns if not each.include and each.key != bad_rows.REASON]
