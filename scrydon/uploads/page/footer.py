"""What the button will do, or why it cannot yet."""

from dataclasses import dataclass
from functools import cached_property

from ingest.problems import Problem, counted
from scrydon.uploads import shown
from scrydon.uploads.standing import Standing

ACTIONS = {"append": "Append rows", "replace": "Replace rows", "upsert": "Upsert rows"}


@dataclass
class Footer:
    standing: Standing

    @property
    def action(self) -> str:
        draft = self.standing.draft
        if self.standing.readable and self.standing.proposal.needs_review:
            return "Submit for review"
        return ACTIONS[draft.load.mode] if draft.table else "Create table"

    @property
    def table_version(self) -> str:
        return shown.table_version(self.standing)

    @property
    def figures(self) -> str:
        standing = self.standing
        return " ".join(sorted(shown.figures(standing))) if standing.readable and standing.through else ""

    @property
    def can_confirm(self) -> bool:
        """The button also works while the rows are only being checked again after an edit. It then waits for that."""
        if not self.hindrance:
            return True
        standing = self.standing
        only_checking = {problem.code for problem in standing.obstacles} == {"not-checked-yet"} and standing.working
        return only_checking and standing.readable and standing.seen.checked.findings.complete

    @property
    def name_problem(self) -> Problem | None:
        return next((problem for problem in self.standing.obstacles if problem.setting == "table"), None)

    @cached_property
    def in_columns(self) -> set[str | None]:
        """The columns that have something to put right."""
        keys = self.standing.findings.columns if self.standing.readable else {}
        return {p.column for p in self.standing.obstacles if p.column in keys and p.code != "open-question"}

    @cached_property
    def hindrance(self) -> str:
        """The first thing for the person to do, or else to wait for."""
        standing = self.standing
        if standing.draft.waiting:
            return "This draft is waiting for review."
        if standing.opening and standing.draft.arrived:
            return "Opening the file first."
        if not standing.readable:
            unreadable = standing.draft.problems or standing.draft.arrived
            return "The file cannot be read." if unreadable else "Waiting for the rest of the file."
        if standing.missing:
            return f"The file lacks {counted(len(standing.missing), 'declared column')}."
        if self.in_columns:
            return f"Put {counted(len(self.in_columns), 'column')} right first."
        if questions := standing.findings.questions:
            return f"Answer {counted(len(questions), 'question')} first."
        worded = {
            "bad-rows": "Mend the bad rows, or set them aside.",
            "not-arrived-yet": "Waiting for the rest of the file.",
            "not-checked-yet": "Checking every row first.",
        }
        if {cause.first.code for cause in standing.findings.causes} == {"key-exists"}:
            worded["bad-rows"] = "Their keys are in the table. Choose Upsert to update those rows, or set them aside."
        if other := next((problem for problem in standing.obstacles if problem.code not in worded), None):
            return f"{other.message} {other.fix}".strip()
        codes = {problem.code for problem in standing.obstacles}
        return next((words for code, words in worded.items() if code in codes), "")

    @property
    def load_problems(self) -> list[Problem]:
        """Those of the check, unless the Fields tab has them beside their column."""
        check, standing = self.standing.check, self.standing
        return [each for each in check.problems if each.column not in standing.findings.columns] if check else []
