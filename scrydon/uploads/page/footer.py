"""The bar at the bottom of the page, which says what the button will do, or why it cannot yet."""

from dataclasses import dataclass
from functools import cached_property

from ingest.outline import Total
from ingest.problems import Problem, counted, shorten
from scrydon.uploads import confirming
from scrydon.uploads.mapping import proposal_for
from scrydon.uploads.state import DraftState

ACTIONS = {"append": "Append rows", "replace": "Replace rows", "upsert": "Upsert rows"}


@dataclass
class Footer:
    state: DraftState

    @property
    def action(self) -> str:
        """Return the button's label."""
        draft = self.state.draft
        if self.state.readable and self.state.proposal.needs_review:
            return "Submit for review"
        return ACTIONS[draft.load.mode] if draft.table else "Create table"

    @property
    def table_version(self) -> str:
        return confirming.table_version(self.state)

    @property
    def figures(self) -> str:
        """Return the hashes of the results on show, which the button sends back to prove what the person saw."""
        state = self.state
        return " ".join(sorted(confirming.figures(state))) if state.readable and state.all_rows_checked else ""

    @property
    def can_confirm(self) -> bool:
        """Tell whether the button works. While rows are only being checked again after an edit, it does, and waits."""
        if not self.next_thing_to_do:
            return True
        state = self.state
        only_checking = {problem.code for problem in state.obstacles} == {"not-checked-yet"} and state.working
        return only_checking and state.readable and state.latest.findings.complete

    @property
    def name_problem(self) -> Problem | None:
        return next((problem for problem in self.state.obstacles if problem.setting == "table"), None)

    @cached_property
    def columns_with_errors(self) -> set[str | None]:
        """Return the keys of the columns that have something to put right."""
        keys = self.state.findings.columns if self.state.readable else {}
        errors = set(self.state.obstacles).difference(self.state.checked.doubts if keys else ())
        return {p.column for p in errors if p.column in keys and p.code != "open-question"}

    @cached_property
    def next_thing_to_do(self) -> str:
        """Say what the person must do or wait for first. It is empty text if nothing is in the way."""
        state = self.state
        if state.draft.waiting:
            return "This draft is waiting for review."
        if state.opening and state.draft.arrived:
            return "Opening the file first."
        if not state.readable:
            unreadable = state.draft.problems or state.draft.arrived
            return "The file cannot be read." if unreadable else "Waiting for the rest of the file."
        if self.waits_for_mapping:
            return "Say which column is which first."
        if state.missing:
            return f"The file lacks {counted(len(state.missing), 'declared column')}."
        if self.columns_with_errors:
            return f"Put {counted(len(self.columns_with_errors), 'column')} right first."
        if questions := state.findings.questions:
            return f"Answer {counted(len(questions), 'question')} first."
        return self._other_obstacle()

    def _other_obstacle(self) -> str:
        """Describe the first obstacle that is about neither a column nor a question. Waiting comes last."""
        state = self.state
        worded = {
            "bad-rows": "Mend the bad rows, or set them aside.",
            "erased-person": "Leave out the rows of erased people first.",
            "unusual": "The file is unlike the earlier loads. Look at the plan, and accept it there if it is right.",
            "not-arrived-yet": "Waiting for the rest of the file.",
            "not-checked-yet": "Checking every row first.",
        }
        if {cause.first.code for cause in state.findings.causes} == {"key-exists"}:
            worded["bad-rows"] = "Their keys are in the table. Choose Upsert to update those rows, or set them aside."
        if not set(state.checked.doubts).isdisjoint(state.obstacles):
            return "There is a warning about this file. Answer it in the plan first."
        if other := next((problem for problem in state.obstacles if problem.code not in worded), None):
            if other.code == "table-name-taken":
                return f"{other.message} {other.fix} To add rows to a table, open it and press Upload more."
            return f"{other.message} {other.fix}".strip()
        codes = {problem.code for problem in state.obstacles}
        return next((words for code, words in worded.items() if code in codes), "")

    @property
    def proof(self) -> str:
        """Say that the rows add up to the file's own total, or return empty text if nothing shows that."""
        if not self.state.all_rows_checked:
            return ""
        findings = self.state.findings
        if any(total.differs for total in findings.outline.totals):
            return ""
        several = len(findings.options.sheet_names) > 1 or len(self.state.draft.files) > 1
        whole = "sheet" if findings.options.sheet else "file"
        owner = f"each {whole}’s own total" if several else f"the {whole}’s total"
        if (total := findings.proven_total) and (names := self._names(total.adds_up)):
            return f"{_listed(names)} {'adds' if len(names) == 1 else 'add'} up to {owner}"
        return f"Before the steps, the rows added up to {owner}" if findings.total_before_steps else ""

    @property
    def doubted_total(self) -> Total | None:
        """Return the first row that looks like a total but is not the sum of the rows above it."""
        totals = self.state.findings.outline.totals if self.state.readable else ()
        return next((total for total in totals if total.is_doubted), None)

    def _names(self, keys: tuple[str, ...]) -> list[str]:
        """Return the display names of those of these columns that will be loaded."""
        return [each.display_name or each.name for each in self.state.findings.schema.included if each.key in keys]

    @property
    def load_problems(self) -> list[Problem]:
        """Return the check's problems, less those that the Fields tab shows beside their column."""
        check, state = self.state.check, self.state
        problems = check.problems if check and not self.waits_for_mapping else ()
        return [each for each in problems if each.column not in state.findings.columns]

    @cached_property
    def waits_for_mapping(self) -> bool:
        """Tell whether the file is a new sender's: no column is the table's yet, but most look like one."""
        check = self.state.check
        if not (check and self.state.readable and [each.code for each in check.problems] == ["no-matching-column"]):
            return False
        proposal = proposal_for(self.state.draft)
        return 2 * len(proposal.suggestions) > len(proposal.new)


def _listed(names: list[str]) -> str:
    """Name one or two columns, and count more."""
    return " and ".join(map(shorten, names)) if len(names) <= 2 else f"{len(names):,} columns"
