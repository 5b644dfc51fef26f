"""Where a draft stands: the best that is known of its file, with the person's latest edits on top."""

from dataclasses import dataclass, replace
from functools import cached_property

from ingest.findings import Findings
from ingest.problems import Problem
from ingest.schema import Column, Edit, Schema
from scrydon.tables import loading
from scrydon.tables.loading import Checked, Proposal
from scrydon.uploads import previews
from scrydon.uploads.checks import catch_up
from scrydon.uploads.models import Check, Draft, Stage
from scrydon.uploads.records import Mistake, Seen

NO_EDIT = Edit()


@dataclass
class Standing:
    draft: Draft
    check: Check | None

    @classmethod
    def of(cls, draft: Draft) -> "Standing":
        return cls(draft, catch_up(draft))

    @property
    def readable(self) -> bool:
        """Nothing below but `obstacles` can be asked of a file that is not."""
        return self.draft.preview is not None and not self.draft.problems

    @property
    def through(self) -> bool:
        """Every row has been checked against the edits as they are now."""
        return self.check is not None and self.check.through

    @property
    def opening(self) -> bool:
        """A worker has yet to read the file under the settings as they are now."""
        return self.working and previews.is_due(self.draft)

    @property
    def working(self) -> bool:
        busy = self.check.stage in (Stage.CHECKING, Stage.PROFILING) if self.check else self.readable
        return busy or not self.draft.arrived

    @cached_property
    def seen(self) -> Seen:
        seen = (self.check and self.check.seen) or self.draft.preview
        assert seen is not None
        return seen

    @cached_property
    def unchecked(self) -> dict[str, Edit]:
        """The edits whose effect on the rows is not known yet."""
        now, then = self.draft.load.without_labels().edits, self.seen.load.edits
        return {key: now.get(key, NO_EDIT) for key in now | then if now.get(key) != then.get(key)}

    @cached_property
    def previewed(self) -> dict[str, Column]:
        assert self.draft.preview is not None
        return {column.key: column for column in self.draft.preview.checked.findings.schema.columns}

    @cached_property
    def checked(self) -> Checked:
        checked = self.seen.checked
        if self.through:
            return checked
        found = checked.findings
        schema = Schema(tuple(map(self._as_edited, found.schema.columns)))
        questions = tuple(q for q in found.questions if q.kind not in self.unchecked.get(q.key, NO_EDIT).given())
        return replace(checked, findings=replace(found, complete=False, schema=schema, questions=questions))

    @cached_property
    def findings(self) -> Findings:
        return self.checked.findings

    @cached_property
    def proposal(self) -> Proposal:
        draft = self.draft
        proposal = loading.propose(
            actor=draft.uploader,
            team=draft.team,
            table=draft.table,
            load=draft.load,
            checked=self.checked,
            after=draft.change,
        )
        return replace(proposal, plan=self.check.plan if self.check else None)

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """Less those in columns that will not be loaded."""
        loaded = {column.key for column in self.findings.schema.included} if self.readable else set()
        entered = (each for each in self.draft.mistakes if not each.is_of_absence)
        return [each for each in entered if each.problem.column in loaded or each.problem.column is None]

    @cached_property
    def missing(self) -> list[Problem]:
        """Declared columns that the file lacks. A JSON key may first appear in the last row."""
        absent = set(self.orphans) if self.readable and self.through else set()
        return [each.problem for each in self.draft.mistakes if each.is_of_absence and each.problem.column in absent]

    @cached_property
    def obstacles(self) -> tuple[Problem, ...]:
        """Why the draft cannot be confirmed yet."""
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
        """The keys of edited columns that the file, as it is now read, does not have."""
        present = {column.key for column in self.findings.schema.columns}
        return [key for key in self.draft.load.edits if key not in present]

    def _as_edited(self, column: Column) -> Column:
        if (edit := self.unchecked.get(column.key)) is None:
            return column
        taken_back = self.seen.load.edits.get(column.key, NO_EDIT).given().keys() - edit.given().keys()
        return edit.apply(self.previewed.get(column.key, column) if taken_back else column)
