"""A file as its sender sees it before they submit it: how it matches the blank table, and what is wrong with it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ingest.bad_cells import BadRow
from ingest.conditions import names_in
from ingest.findings import Cause, Question
from ingest.mapping.samples import ColumnSample
from ingest.mapping.suggesting import suggest_columns
from ingest.problems import Problem, counted
from ingest.schema import NO_EDIT, Column, Edit, Schema
from scrydon.collecting import wording
from scrydon.collecting.models import SentFile
from scrydon.collecting.offers import Offer, open_questions
from scrydon.tables.mend_grid import MendGrid
from scrydon.uploads import placing
from scrydon.uploads.fixing import bad_rows_of
from scrydon.uploads.models import Draft, Stage
from scrydon.uploads.page.first_rows import RowsPreview, preview_rows
from scrydon.uploads.page.fixes import FixList
from scrydon.uploads.page.tokens import token_of
from scrydon.uploads.state import DraftState

BAD_ROWS_SHOWN = 25
FIRST_ROWS_SHOWN = 5
COLUMNS_OF_A_BAD_ROW = 5
"""So many fit on a page beside what is wrong. The columns at fault are shown even if they are more."""
MOST_CHOICES = 100
"""In a wider file only the unmatched columns are on offer, or the page would grow with the square of its width."""
_ABOUT_MATCHING = ("no-matching-column", "missing-column", "ambiguous-header")
"""The sender's page says these in its own words, since the sender cannot change the table."""
_INSTEAD_OF_A_SETTING = "Upload a workbook or a CSV file that holds just the table, or fill in the blank workbook."


@dataclass(frozen=True)
class Match:
    """A column that the link asks for, and the file's column that holds it, if there is one."""

    wanted: Column
    key: str | None
    example: str
    choices: dict[str, str]
    """What the file's columns that can be chosen for it are called, by token."""
    suggested: str | None = None
    """If no header matches, the token of the column that held it in the sender's last file, or has a like name."""

    @property
    def selected(self) -> str | None:
        """Return the token of the choice that the form begins with."""
        return token_of(self.key) if self.key else self.suggested


class OwnFile:
    """What a sender's page shows of their draft. None of it comes from the table."""

    def __init__(self, draft: Draft, matched_before: Mapping[str, str] | None = None) -> None:
        self.draft, self.state, self._matched_before = draft, DraftState.of(draft), matched_before or {}
        assert draft.table_id is None

    @classmethod
    def of(cls, sent: SentFile) -> "OwnFile | None":
        """Return the sender's view of their file, or None if they have submitted it or it is no longer kept."""
        draft = Draft.objects.filter(pk=sent.draft_id, table=None).first() if sent.draft_id else None
        return cls(draft, sent.previous.matched if sent.previous else {}) if draft and not sent.sent_at else None

    @property
    def wanted(self) -> Schema:
        """Return the columns that the link asked for when the file was uploaded."""
        return self.draft.load.blank_table or Schema(())

    @property
    def is_checking(self) -> bool:
        """Tell whether the file has arrived, and its check has yet to end."""
        return self.draft.arrived and self.state.working and not self.state.all_rows_checked

    @property
    def columns(self) -> tuple[Column, ...]:
        """Return the file's columns, or none if it cannot be read."""
        return self.state.latest.findings.schema.columns if self.state.readable else ()

    @property
    def column_choices(self) -> dict[str, str]:
        """Return the keys of the file's columns, each under the token by which a form names it."""
        return {token_of(column.key): column.key for column in self.columns}

    @cached_property
    def matches(self) -> list[Match]:
        """Return each column that is asked for, with the file's column that the sender or its header chose for it."""
        latest, edits = self.state.latest, self.draft.load.edits
        present = {column.key for column in self.columns}
        by_header = (spec for spec in latest.recipe.columns if spec.key in present and spec.table_key and spec.include)
        keys = {spec.table_key: spec.key for spec in by_header if not _is_decided(edits.get(spec.key, NO_EDIT))}
        keys |= {edit.name: key for key, edit in edits.items() if edit.name and key in present}

        has_header, taken = latest.findings.options.header is not False, set(map(token_of, keys.values()))
        choices = {token_of(c.key): c.key if has_header else f"Column {n}" for n, c in enumerate(self.columns, 1)}
        free = {token: label for token, label in choices.items() if token not in taken}
        suggested = {} if self._has_matched else self._suggestions(keys.keys(), free.keys())

        def match(wanted: Column) -> Match:
            if not (key := keys.get(wanted.name)):
                on_offer = choices if len(choices) <= MOST_CHOICES else free
                return Match(wanted, None, "", on_offer, suggested.get(wanted.name))
            example = next(iter(latest.findings.columns[key].values), "")
            return Match(wanted, key, example, choices if len(choices) <= MOST_CHOICES else {token_of(key): key})

        return [match(column) for column in self.wanted.columns]

    def _suggestions(self, matched: Collection[str], free: Collection[str]) -> dict[str, str]:
        """Return tokens of the file's `free` columns for those that are not `matched`. No stored value has a say."""
        before = {name: token for name, token in self._matched_before.items() if token in free and name not in matched}
        new = [
            ColumnSample(id=token, names=(column.header,), place=place)
            for place, column in enumerate(self.columns)
            if (token := token_of(column.key)) in free and token not in before.values()
        ]
        missing = [
            ColumnSample(id=column.name, names=(column.display_name, column.name), place=place)
            for place, column in enumerate(self.wanted.columns)
            if column.name not in matched and column.name not in before
        ]
        return before | {each.name: each.key for each in suggest_columns(new, missing)}

    @property
    def missing(self) -> list[Column]:
        """Return the columns that are asked for and that the file lacks."""
        return [each.wanted for each in self.matches if each.key is None]

    @property
    def unmatched(self) -> list[Column]:
        """Return the file's columns that hold none of those that are asked for, and so will not be loaded."""
        matched = {each.key for each in self.matches}
        return [column for column in self.columns if column.key not in matched]

    @property
    def _has_matched(self) -> bool:
        return any(map(_is_decided, self.draft.load.edits.values()))

    @property
    def needs_matching(self) -> bool:
        """Tell whether the sender should look at the columns: some may go by other names, and they have not said."""
        lacks_required = any(not column.nullable for column in self.missing)
        return lacks_required or not self.state.all_rows_checked or (bool(self.missing) and not self._has_matched)

    @cached_property
    def questions(self) -> list[tuple[Question, list[Offer]]]:
        """Return the open questions with their answers, once every row has been checked."""
        return open_questions(self.state) if self.state.all_rows_checked else []

    @property
    def has_answers(self) -> bool:
        """Tell whether the sender has answered a question."""
        load = self.draft.load
        of_columns = any(replace(edit, name=None, include=None).given() for edit in load.edits.values())
        return of_columns or bool(load.options.without("short_rows", "sheet").given())

    @cached_property
    def other_sheets(self) -> list[Offer]:
        """Return a button for each sheet of a workbook that could be read instead."""
        if not self.draft.preview:
            return []
        findings = self.draft.preview.findings
        sheets = (each.value for each in findings.choices.get("sheet", ()) if each.note != "empty")
        in_use = self.draft.load.options.sheet_names or findings.options.sheet_names
        return [Offer(sheet, options=placing.read_sheet(sheet)) for sheet in sheets if sheet not in in_use]

    @property
    def offers(self) -> list[Offer]:
        """Return every button with which the sender can say how the file is to be read."""
        return [*self.other_sheets, *(answer for _, answers in self.questions for answer in answers)]

    @cached_property
    def causes(self) -> list[Cause]:
        """Return the reasons why rows are bad, in words for the sender, the commonest first."""
        causes = sorted(self.state.findings.causes, key=lambda cause: -cause.count)
        return [replace(each, first=replace(each.first, message=self._explained(each))) for each in causes]

    @cached_property
    def _wanted_by_key(self) -> dict[str, Column]:
        return {each.key: each.wanted for each in self.matches if each.key}

    def _explained(self, cause: Cause) -> str:
        wanted = self._wanted_by_key.get(cause.key)
        return wording.explain(cause.first, wanted, self.wanted.columns) if wanted else cause.first.message

    @cached_property
    def bad_rows(self) -> MendGrid:
        """Return the first bad rows, ready to be typed over."""
        checked, rows = self.state.checked, bad_rows_of(self.state).page(0, BAD_ROWS_SHOWN)
        said = {(cause.key, cause.first.message): self._explained(cause) for cause in checked.findings.causes}
        rows = [replace(row, faults={key: said.get((key, m), m) for key, m in row.faults.items()}) for row in rows]
        return MendGrid.of(rows, self._columns_to_mend(rows), checked.basis, checked.applied_fixes)

    def _columns_to_mend(self, rows: Sequence[BadRow]) -> list[Column]:
        """Return the columns at fault, those that their conditions name, and as many of the first ones as fit."""
        columns, wanted = self.state.findings.schema.included, self._wanted_by_key
        keys = {key for row in rows for key in row.faults}
        named = {name for key in keys & wanted.keys() for name in names_in(wanted[key].rules.condition)}
        keys |= {key for key, column in wanted.items() if column.name.lower() in named}
        others = [column.key for column in columns if column.key not in keys]
        keys.update(others[: max(COLUMNS_OF_A_BAD_ROW - len(keys), 0)], (column.key for column in columns[:1]))
        return [column for column in columns if column.key in keys]

    @cached_property
    def fixes(self) -> FixList:
        """Return the sender's fixes."""
        return FixList(self.state)

    @property
    def first_rows(self) -> RowsPreview | None:
        """Return the first rows as they were read, under the names of the columns that they go into."""
        labels = {each.key: each.wanted.display_name for each in self.matches}
        columns = [
            replace(c, display_name=labels[c.key]) for c in self.state.findings.schema.included if c.key in labels
        ]
        preview = preview_rows(self.state, columns, "")
        return preview and replace(preview, rows=preview.rows[:FIRST_ROWS_SHOWN])

    @property
    def has_failed(self) -> bool:
        """Tell whether the check stopped for another reason than that the columns do not match."""
        return bool(self.state.check and self.state.check.stage == Stage.FAILED and self.faults)

    @cached_property
    def faults(self) -> list[Problem]:
        """Return the reasons why the file could not be read or checked."""
        found = (*self.draft.problems, *(self.state.check.problems if self.state.check else ()))
        faults = (problem for problem in dict.fromkeys(found) if problem.code not in _ABOUT_MATCHING)
        return [replace(each, fix=_INSTEAD_OF_A_SETTING) if each.setting else each for each in faults]

    @cached_property
    def obstacles(self) -> list[Problem]:
        """Return what the sender has to put right before they can submit the file, the first thing first."""
        if not self.draft.arrived:
            return [Problem("not-arrived-yet", "The file has not arrived in full.", "Upload it again.")]
        if self.is_checking:
            return [Problem("not-checked-yet", "Not every row has been checked yet.", "Wait for the check to end.")]
        if self.faults:
            return self.faults
        if suggested := {each.wanted.name: each.suggested for each in self.matches if each.suggested}:
            how = "as in your last file" if suggested.items() <= self._matched_before.items() else "by a best guess"
            message = f"Some of your file's columns have different names. They have been matched below {how}."
            return [Problem("missing-column", message, "Check the matches, and save them.")]
        if required := [column.display_name for column in self.missing if not column.nullable]:
            message = f"Your file needs a column for {', '.join(required)}."
            return [Problem("missing-column", message, "Choose it under Columns, or add it to the file.")]
        if not self.state.all_rows_checked:
            message = "Your file's headers do not show which column is which."
            return [Problem("no-matching-column", message, "Choose them under Columns.")]
        return self._about_rows()

    def _about_rows(self) -> list[Problem]:
        findings = self.state.findings
        if findings.questions:
            return [Problem("open-question", f"Answer {counted(len(findings.questions), 'question')} first.")]
        if findings.bad_rows:
            return [Problem("bad-rows", f"Mend or leave out {counted(findings.bad_rows, 'row')} first.")]
        if findings.unapplied_fixes:
            return [Problem("fixes-not-applied", "Some of your fixes no longer apply.", "Undo them first.")]
        return (
            []
            if findings.rows
            else [Problem("no-rows-to-send", "The file has no rows.", "Upload a file that has rows.")]
        )

    def settled_edits(self) -> dict[str, Edit]:
        """Return edits under which the table reads each column as the sender saw it read.

        Without them, the table's own headers, date orders and decimal marks would have a say.
        """
        names, edits = {each.key: each.wanted.name for each in self.matches}, self.draft.load.edits
        return {
            c.key: Edit.keeping(c.reading) | edits.get(c.key, NO_EDIT) | Edit(name=names[c.key])
            if c.key in names
            else Edit(include=False)
            for c in self.columns
        }


def _is_decided(edit: Edit) -> bool:
    """Tell whether the sender has said which column this is, or that it is none."""
    return bool(edit.name) or edit.include is False
