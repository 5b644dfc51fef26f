"""What the button will do, or why it cannot yet."""

from dataclasses import dataclass
from functools import cached_property

from ingest.problems import Problem, counted
from scrydon.uploads import confirming
from scrydon.uploads.state import DraftState

ACTIONS = {"append": "Append rows", "replace": "Replace rows", "upsert": "Upsert rows"}


@dataclass
class Footer:
    state: DraftState

    @property
    def action(self) -> str:
        draft = self.state.draft
        if self.state.readable and self.state.proposal.needs_review:
            return "Submit for review"
        return ACTIONS[draft.load.mode] if draft.table else "Create table"

    @property
    def table_version(self) -> str:
        return confirming.table_version(self.state)

    @property
    def figures(self) -> str:
        state = self.state
        return " ".join(sorted(confirming.figures(state))) if state.readable and state.all_rows_checked else ""

    @property
    def can_confirm(self) -> bool:
        """The button also works while the rows are only being checked again after an edit. It then waits for that."""
        if not self.hindrance:
            return True
        state = self.state
        only_checking = {problem.code for problem in state.obstacles} == {"not-checked-yet"} and state.working
        return only_checking and state.readable and state.latest.findings.complete

    @property
    def name_problem(self) -> Problem | None:
        return next((problem for problem in self.state.obstacles if problem.setting == "table"), None)

    @cached_property
    def in_columns(self) -> set[str | None]:
        """The columns that have something to put right."""
        keys = self.state.findings.columns if self.state.readable else {}
        return {p.column for p in self.state.obstacles if p.column in keys and p.code != "open-question"}

    @cached_property
    def hindrance(self) -> str:
        """The first thing for the person to do, or else to wait for."""
        state = self.state
        if state.draft.waiting:
            return "This draft is waiting for review."
        if state.opening and state.draft.arrived:
            return "Opening the file first."
        if not state.readable:
            unreadable = state.draft.problems or state.draft.arrived
            return "The file cannot be read." if unreadable else "Waiting for the rest of the file."
        if state.missing:
            return f"The file lacks {counted(len(state.missing), 'declared column')}."
        if self.in_columns:
            return f"Put {counted(len(self.in_columns), 'column')} right first."
        if questions := state.findings.questions:
            return f"Answer {counted(len(questions), 'question')} first."
        worded = {
            "bad-rows": "Mend the bad rows, or set them aside.",
            "not-arrived-yet": "Waiting for the rest of the file.",
            "not-checked-yet": "Checking every row first.",
        }
        if {cause.first.code for cause in state.findings.causes} == {"key-exists"}:
            worded["bad-rows"] = "Their keys are in the table. Choose Upsert to update those rows, or set them aside."
        if other := next((problem for problem in state.obstacles if problem.code not in worded), None):
            return f"{other.message} {other.fix}".strip()
        codes = {problem.code for problem in state.obstacles}
        return next((words for code, words in worded.items() if code in codes), "")

    @property
    def load_problems(self) -> list[Problem]:
        """Those of the check, unless the Fields tab has them beside their column."""
        check, state = self.state.check, self.state
        return [each for each in check.problems if each.column not in state.findings.columns] if check else []
