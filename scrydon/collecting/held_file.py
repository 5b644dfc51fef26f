"""A submitted file as one reviewer sees it: what stands between it and its table, and the ways on."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ingest.findings import Question
from ingest.plan import Plan
from ingest.problems import Problem
from ingest.rules import rule_broken
from ingest.schema import Column
from scrydon.accounts.models import Role, User
from scrydon.collecting.models import Mode, SentFile
from scrydon.collecting.offers import Offer, open_questions
from scrydon.governance import ColumnVisibility
from scrydon.governance.levels import under
from scrydon.governance.reads import note_read
from scrydon.tables.rules.access import Access
from scrydon.tables.rules.references import referenced_table
from scrydon.uploads.models import Draft, Stage
from scrydon.uploads.state import DraftState

MOST_CAUSES = 20
_SHOWN_OTHERWISE = ("bad-rows", "open-question", "not-checked-yet")


class HeldFile:
    """The file's draft through a reviewer's masks. Unlike an uploader, they do not see the file in clear."""

    def __init__(self, sent: SentFile, draft: Draft, reader: User) -> None:
        self.draft, self.state, self._reader = draft, DraftState.of(draft), reader
        self._table, self._checked_as = sent.link.table, Role(sent.link.actor.sender_role or Role.OWNER)
        self._visibility = ColumnVisibility.of(reader, self._table.team)

    @property
    def is_checking(self) -> bool:
        """Tell whether the file has yet to be compared with the table, or to be submitted as a change."""
        if self.draft.waiting:
            return False
        if self.draft.table is None or (self.state.working and not self.state.all_rows_checked):
            return True
        return not self.state.obstacles and not self._table.archived

    @property
    def _is_checked(self) -> bool:
        return self.draft.table is not None and self.state.all_rows_checked and self.is_open

    @cached_property
    def _columns(self) -> list[Column]:
        """Return the table's columns and the file's, with the levels that the load would give them."""
        of_file = self.state.proposal.schema.included if self.draft.table and self.state.readable else ()
        return [under(column, self._table.level) for column in (*self._table.schema.included, *of_file)]

    @cached_property
    def is_open(self) -> bool:
        """Tell whether the reviewer may know what the check found. It saw all that the link's maker does."""
        if self._table.team.grants(self._reader, self._checked_as):
            return True
        access, team = Access(self._reader), self._table.team
        references = (column.rules for column in self._table.schema.included if column.rules.references)
        referenced = ((referenced_table(team, rules), rules.referenced[1]) for rules in references)
        sees_others = all(table is None or access.sees_all_of(table, [name]) for table, name in referenced)
        return sees_others and all(map(self._visibility.in_clear, self._columns))

    @cached_property
    def sees_cells(self) -> bool:
        """Tell whether the reviewer may see the file's cells. In a bad row, any value may stand in any column."""
        if self._table.team.grants(self._reader, Role.OWNER):
            return True
        is_whole = self.state.readable and all(column.include for column in self.state.findings.schema.columns)
        return is_whole and all(map(self._visibility.in_clear, self._columns))

    def _masked(self, problem: Problem) -> Problem:
        (problem,) = self._visibility.problems([problem], self._columns)
        return problem if self.sees_cells and problem.column else replace(problem, value=None)

    @cached_property
    def obstacles(self) -> list[Problem]:
        """Return what is in the file's way, besides its bad rows and its questions."""
        found = (each for each in self.state.obstacles if each.code not in _SHOWN_OTHERWISE)
        found = (replace(each, fix="") if each.setting == "accept" else each for each in found)  # A button says it.
        return list(dict.fromkeys(map(self._masked, found))) if self.is_open else []

    @cached_property
    def causes(self) -> list[tuple[int, Problem]]:
        """Return how many rows are bad for each reason, with the first of them and any rule that it breaks."""
        causes = sorted(self.state.findings.causes, key=lambda cause: -cause.count) if self._is_checked else []
        found = []
        for cause in causes[:MOST_CAUSES]:
            fix = cause.first.fix if rule_broken(cause.first.code) else ""  # That of a rule says what the rule is.
            found.append((cause.count, self._masked(replace(cause.first, column=cause.key or None, fix=fix))))
        return found

    @cached_property
    def questions(self) -> list[tuple[Question, list[Offer]]]:
        """Return the questions that only the table raised, for a reviewer who may see the values that they quote."""
        return open_questions(self.state) if self._is_checked and self.sees_cells else []

    @property
    def has_hidden_questions(self) -> bool:
        """Tell whether there are questions that this reviewer cannot be asked."""
        return self._is_checked and bool(self.state.findings.questions) and not self.sees_cells

    @property
    def plan(self) -> Plan | None:
        """Return what the good rows would do to the table, unless that rests on a column that is masked here."""
        is_all_clear = all(map(self._visibility.in_clear, self._columns))
        return self.state.proposal.plan if self._is_checked and is_all_clear else None

    @property
    def how(self) -> list[str]:
        """Say how the file is to be loaded, a sentence for each choice."""
        load = self.draft.load
        said = {
            f"Once it is approved: {Mode(load.mode).label.lower()}.": True,
            "Bad rows are set aside.": load.bad_rows == "skip",
            "The rows that the table has are left out.": load.skip_existing,
            "The rows of erased people are left out.": load.skip_erased,
            "The rows that the table has are appended again.": load.again,
        }
        return [sentence for sentence, is_so in said.items() if is_so]

    def note_read(self) -> None:
        """Audit the sensitive columns from which the page quotes a value."""
        problems = (*self.obstacles, *(problem for _, problem in self.causes))
        keys = {each.column for each in problems if each.value} | {question.key for question, _ in self.questions}
        quoted = {column.name: column for column in self._columns if not keys.isdisjoint((column.key, column.name))}
        for figure in self.plan.unusual if self.plan else ():
            quoted |= {column.name: column for column in self._columns if column.name == figure.column}
        note_read("table.read_in_clear", self._reader, self._table.team, self._table, list(quoted.values()))

    @cached_property
    def ways_on(self) -> list[Offer]:
        """Return a button for each choice that would take something out of the file's way."""
        if self.draft.table is None or not self.is_open:
            return []
        return list({offer.token: offer for offer in self._ways_on()}.values())

    def _ways_on(self) -> Iterator[Offer]:
        load = self.draft.load
        if self.state.check and self.state.check.stage == Stage.FAILED:
            yield Offer("Check it again")
        if any(cause.code == "key-exists" for _, cause in self.causes):
            yield Offer("Update the rows that have those keys", choices={"mode": Mode.UPSERT.value})
        for problem in self.state.obstacles:
            if problem.code == "bad-rows":
                yield Offer("Set the bad rows aside", choices={"bad_rows": "skip"})
            elif problem.code == "fixes-not-applied":
                unapplied = set(self.state.findings.unapplied_fixes)
                fixes = tuple(fix for fix in load.fixes if fix not in unapplied)
                yield Offer("Go on without those fixes", choices={"fixes": fixes})
            elif problem.code in ("rows-exist", "already-loaded", "may-be-loaded"):
                yield Offer("Leave out the rows that the table has", choices={"skip_existing": True})
                yield Offer("Append them again", choices={"again": True})
            elif problem.code == "erased-person":
                yield Offer("Leave those rows out", choices={"skip_erased": True})
            elif problem.setting == "accept":
                yield Offer("It is right as it is", choices={"accept": (*load.accept, problem.code)})
            elif problem.setting == "convert_codes":
                yield Offer("They are numbers", options={"convert_codes": True})

    @property
    def other_ways(self) -> list[Offer]:
        """Return the buttons that load the file in another way, or take back the reviewers' choices."""
        if self.draft.table is None or not self.is_open:
            return []
        load, has_key = self.draft.load, bool(self._table.schema.primary_key)
        modes = (mode for mode in Mode if mode != load.mode and (has_key or mode != Mode.UPSERT))
        ways = [Offer(str(mode.label), choices={"mode": mode.value}) for mode in modes]
        if load.bad_rows == "skip" or load.again or load.skip_existing or load.accept:
            at_first = {"bad_rows": "fail", "again": False, "skip_existing": False, "accept": ()}
            ways.append(Offer("Undo these choices", choices=at_first))
        return [way for way in ways if all(way.token != each.token for each in self.ways_on)]

    @property
    def offers(self) -> list[Offer]:
        """Return every button that the reviewer has."""
        return [*self.ways_on, *self.other_ways, *(answer for _, answers in self.questions for answer in answers)]
