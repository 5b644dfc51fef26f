"""What loading the file would do to the table that it is going into."""

from dataclasses import dataclass, replace

from ingest.names import fold
from ingest.plan import CellChange
from ingest.problems import Problem
from ingest.recipe.drift import ColumnDrift, Drift
from ingest.schema import Edit
from scrydon.tables.figures import written_changes
from scrydon.tables.loading.unusual import UNUSUAL
from scrydon.uploads.page.tokens import EditButton, token_of
from scrydon.uploads.state import DraftState

MODES = {
    "append": "Adds the file's rows to those in the table.",
    "upsert": "Updates the rows whose key is in the table, and adds the others.",
    "replace": "Removes the table's rows and puts the file's in their place.",
}
MOST_MAPPINGS_OFFERED = 12
"""Each shifted column gets a button for every other with its header, and a wide file can have thousands."""
_ACCEPTED = {
    UNUSUAL.code: "the unusual figures",
    "rows-remain": "rows that the table has",
    "repeated-file": "the repeated file",
    "lost-zeros": "codes without leading zeros",
    "swapped-days": "the dates as they are",
}
_OTHER_DATE_ORDER = {
    "dmy": EditButton("The month comes first", Edit(date_order="mdy")),
    "mdy": EditButton("The day comes first", Edit(date_order="dmy")),
}


@dataclass(frozen=True)
class LoadPlanView:
    """The plan for an existing table, as the page shows it."""

    state: DraftState

    modes = tuple(MODES)

    @property
    def changed_cells(self) -> list[CellChange]:
        """Return some of the cells that would change, with their numbers as people read them."""
        proposal = self.state.proposal
        return written_changes(proposal.schema.included, proposal.plan.sample if proposal.plan else ())

    @property
    def about_mode(self) -> str:
        load = self.state.draft.load
        return "Removes the chosen rows and adds the file's." if load.is_partial else MODES[load.mode]

    @property
    def where(self) -> str:
        """Return the tests that choose the rows to replace, one on each line."""
        return "\n".join(self.state.draft.load.where)

    @property
    def doubts(self) -> list[Problem]:
        """Return the signs that the file is not what it seems, which the person has yet to settle."""
        return [each for each in self.state.checked.doubts if each in self.state.obstacles]

    @property
    def other_date_orders(self) -> list[tuple[str, str, EditButton]]:
        """Return each column whose day and month may be swapped: its key, its token, and the button that swaps them."""
        keys = {each.column for each in self.doubts if each.code == "swapped-days"}
        columns = (each for each in self.state.findings.schema.included if each.key in keys)
        buttons = ((each.key, _OTHER_DATE_ORDER.get(each.spelling.date_order)) for each in columns)
        return [(key, token_of(key), button) for key, button in buttons if button]

    @property
    def is_stopped_as_unusual(self) -> bool:
        return UNUSUAL in self.state.obstacles

    @property
    def accepted(self) -> list[str]:
        """Return in words what the person has accepted."""
        return [_ACCEPTED.get(code, code.replace("-", " ")) for code in self.state.draft.load.accept]

    @property
    def shifted(self) -> list[tuple[str, str, str, list[EditButton]]]:
        """Return each column whose place is in doubt: its key, its token, its first value, and where it could go."""
        findings, into = self.state.findings, {pair.key: pair.name for pair in self.drift.matched}
        keys = {each.column for each in self.doubts if each.code == "shifted-columns"}
        shifted = []
        for header in sorted({fold(column.header) for column in findings.schema.columns if column.key in keys}):
            alike = [column.key for column in findings.schema.included if fold(column.header) == header]
            names = [into[key] for key in alike if key in into][:MOST_MAPPINGS_OFFERED]
            for key in alike[:MOST_MAPPINGS_OFFERED]:
                buttons = [EditButton(f"Into {name}", Edit(name=name)) for name in names if name != into.get(key)]
                shifted.append((key, token_of(key), next(iter(findings.columns[key].values), ""), buttons))
        return shifted

    @property
    def drift(self) -> Drift:
        assert self.state.proposal.drift is not None
        return self.state.proposal.drift

    @property
    def taken_keys(self) -> int:
        """Return how many of the file's rows have a key that the table already has."""
        return sum(cause.count for cause in self.state.findings.causes if cause.first.code == "key-exists")

    @property
    def drifting(self) -> list[ColumnDrift]:
        """Return the columns that differ from the table's. A key that is already taken is a bad row, but no drift."""
        causes, names = self.state.findings.causes, {pair.key: pair.name for pair in self.drift.matched}
        taken = {names.get(cause.key): cause.count for cause in causes if cause.first.code == "key-exists"}
        rest = (replace(each, misfits=each.misfits - taken.get(each.name, 0)) for each in self.drift.drifting)
        return [each for each in rest if each.misfits or each.becomes_nullable or each.old_type != each.new_type]
