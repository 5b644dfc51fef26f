"""Where a draft stands: the best that is known of its file, with the person's latest edits on top."""

from dataclasses import dataclass, replace
from functools import cached_property

from ingest.documents.document import declared_but_missing
from ingest.findings import Findings
from ingest.problems import Problem
from ingest.recipe.answers import Parents, with_inherited
from ingest.schema import NO_EDIT, Column, Edit, Schema
from scrydon.tables import loading
from scrydon.tables.loading import FileCheck, Proposal
from scrydon.uploads import answers, previews
from scrydon.uploads.checks import lacks_fixes, wanted_hash
from scrydon.uploads.models import Check, Draft, Stage
from scrydon.uploads.records import Mistake


@dataclass
class DraftState:
    """A draft together with its latest check. Asking it anything writes nothing."""

    draft: Draft
    check: Check | None
    is_outdated: bool = False
    """The table or the team has changed since the check began, and the next one has yet to be queued."""

    @classmethod
    def of(cls, draft: Draft) -> "DraftState":
        """Return the state of a draft. An outdated check is shown as one that is under way."""
        check = Check.objects.filter(draft=draft).first()
        if not draft.files:
            return cls(draft, None)
        if check and previews.is_due(draft):
            draft.refresh_from_db()  # The worker may have opened the file, and chosen its table, since it was fetched.
        if wanted_hash(draft) == (check and check.inputs_hash) and not lacks_fixes(check, draft):
            return cls(draft, check)
        return cls(draft, Check(draft=draft, result_json=check.result_json if check else "null"), is_outdated=True)

    @property
    def readable(self) -> bool:
        """Tell whether the file could be read. If not, it has no findings and no proposal, only `obstacles`."""
        return self.draft.preview is not None and not self.draft.problems

    @property
    def all_rows_checked(self) -> bool:
        """Tell whether every row has been checked against the edits as they are now."""
        return self.check is not None and self.check.all_rows_checked

    @property
    def opening(self) -> bool:
        """Tell whether a worker has yet to read the file under the settings as they are now."""
        return self.working and previews.is_due(self.draft)

    @property
    def working(self) -> bool:
        """Tell whether the file is still arriving, being checked or being profiled."""
        busy = self.check.stage in (Stage.CHECKING, Stage.PROFILING) if self.check else self.readable
        return busy or not self.draft.arrived

    @cached_property
    def latest(self) -> FileCheck:
        """Return what the latest check that has a result found, or else the preview."""
        latest = (self.check and self.check.result) or self.draft.preview
        assert latest is not None
        return latest

    @cached_property
    def edits(self) -> dict[str, Edit]:
        """Return the person's edits by key, with the answers that steps pass on to the columns that they make."""
        return with_inherited(self.draft.load.choices.edits, self._parents)

    @cached_property
    def _checked_edits(self) -> dict[str, Edit]:
        return with_inherited(self.latest.choices.edits, self._parents)

    @cached_property
    def _parents(self) -> Parents:
        return answers.parents_in(self.latest.findings)

    @cached_property
    def unchecked(self) -> dict[str, Edit]:
        """Return the edits whose effect on the rows is not known yet, by key."""
        now, then = self.edits, self._checked_edits
        return {key: now.get(key, NO_EDIT) for key in now | then if now.get(key) != then.get(key)}

    @cached_property
    def previewed(self) -> dict[str, Column]:
        """Return the columns as the preview found them, before any edit, by key."""
        assert self.draft.preview is not None
        return {column.key: column for column in self.draft.preview.findings.schema.columns}

    @cached_property
    def checked(self) -> FileCheck:
        """Return the latest result, with the unchecked edits laid over its columns."""
        checked = self.latest
        if self.all_rows_checked:
            return checked
        found = checked.findings
        schema = Schema(tuple(map(self._as_edited, found.schema.columns)))
        questions = tuple(q for q in found.questions if q.kind not in self.unchecked.get(q.key, NO_EDIT).given())
        return replace(checked, findings=replace(found, complete=False, schema=schema, questions=questions))

    @cached_property
    def findings(self) -> Findings:
        """Return the findings of `checked`."""
        return self.checked.findings

    @cached_property
    def proposal(self) -> Proposal:
        """Return what loading the draft would do, with the plan that its check made."""
        draft = self.draft
        return loading.propose(
            actor=draft.uploader,
            team=draft.team,
            table=draft.table,
            load=draft.load,
            checked=self.checked,
            after=draft.change,
            plan=self.check.plan if self.check else None,
        )

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """Return the wrong entries, except those in columns that will not be loaded."""
        loaded = {column.key for column in self.findings.schema.included} if self.readable else set()
        return [each for each in self.draft.mistakes if each.problem.column in loaded or each.problem.column is None]

    @cached_property
    def missing(self) -> list[Problem]:
        """Return a problem for each declared column that the file lacks, once every row has been checked.

        A JSON key may first appear in the last row.
        """
        edits, declared = self.draft.load.edits, self.draft.document.edits
        absent = self._absent if self.readable and self.all_rows_checked else ()
        return [declared_but_missing(key) for key in absent if key in declared and edits[key].include is not False]

    @cached_property
    def obstacles(self) -> tuple[Problem, ...]:
        """Return the reasons why the draft cannot be confirmed yet."""
        found = [*self.draft.problems, *(each.problem for each in self.mistakes), *self.missing]
        found += self.check.problems if self.check else ()
        found += self.proposal.problems if self.readable else ()
        if not self.draft.arrived:
            found.append(Problem("not-arrived-yet", "The file has not arrived in full.", "Send the rest."))
        elif not self.readable and not found:
            found.append(Problem("not-checked-yet", "The file is still being opened.", "Wait for the check to end."))
        return tuple(dict.fromkeys(found))

    @property
    def orphans(self) -> list[str]:
        """Return the keys of the edited columns that the file, as it is now read, does not have.

        One whose values a step has moved is not among them, if all its edits have gone with the values.
        """
        moved, edits = {key for keys in self._parents.values() for key in keys or ()}, self.draft.load.edits
        carried = {key for key in moved & edits.keys() if not answers.without_answers(edits[key]).given()}
        return [key for key in self._absent if key not in carried or key in self.draft.document.edits]

    @property
    def _absent(self) -> list[str]:
        present = {column.key for column in self.findings.schema.columns}
        return [key for key in self.draft.load.edits if key not in present]

    def _as_edited(self, column: Column) -> Column:
        if (edit := self.unchecked.get(column.key)) is None:
            return column
        taken_back = self._checked_edits.get(column.key, NO_EDIT).given().keys() - edit.given().keys()
        return edit.apply(self.previewed.get(column.key, column) if taken_back else column)
