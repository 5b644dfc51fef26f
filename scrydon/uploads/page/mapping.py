"""The mapping of a file's columns to its table's, with sample values on both sides."""

from dataclasses import dataclass
from functools import cached_property

from scrydon.tables.loading.mapping import MappingProposal
from scrydon.uploads.mapping import proposal_for
from scrydon.uploads.page.tokens import token_of
from scrydon.uploads.state import DraftState

MOST_OPTIONS = 5000
LEAST_ROWS = 12
"""Each row lists all the file's unknown columns, which in a wide file can be thousands. Then the rows come in turns."""
MOST_NEW_SHOWN = 40


@dataclass(frozen=True, kw_only=True)
class MappingRow:
    """One of the table's columns, and the file's column that goes into it or is suggested for it."""

    name: str
    stored_values: tuple[str, ...]
    is_masked: bool
    is_required: bool
    key: str | None
    file_values: tuple[str, ...]
    state: str
    """`suggested`, `disputed`, `open`, `chosen` or `remembered`."""
    reason: str

    @property
    def token(self) -> str:
        return "" if self.key is None else token_of(self.key)

    @property
    def pair(self) -> str:
        """Return how a button names this row's two columns."""
        return f"{self.name}={self.token}"

    @property
    def is_settled(self) -> bool:
        return self.state in ("chosen", "remembered")


@dataclass
class MappingPanel:
    """The rows of the mapping, which has none if the file's headers say it all."""

    state: DraftState

    @cached_property
    def proposal(self) -> MappingProposal:
        return proposal_for(self.state.draft)

    @cached_property
    def options(self) -> list[tuple[str, str]]:
        """Return the token and the key of each of the file's columns that can be chosen, in the file's order."""
        keys = {*self.proposal.chosen, *self.proposal.remembered, *(each.id for each in self.proposal.new)}
        return [(token_of(key), key) for key in self.state.previewed if key in keys]

    @cached_property
    def rows(self) -> list[MappingRow]:
        """Return the rows in the table's order. If not all fit, those that most need an answer are kept."""
        proposal = self.proposal
        required = {problem.column for problem in self.state.obstacles if problem.code == "missing-column"}
        found = {each.name: (each.key, "suggested", each.reason) for each in proposal.suggestions}
        for key, name in proposal.remembered.items():
            found[name] = key, "disputed" if key in proposal.disputed else "remembered", ""
        found |= {name: (key, "chosen", "") for key, name in proposal.chosen.items()}
        rows = []
        for column in proposal.columns:
            chosen, state, reason = found.get(column.id, (None, "open", ""))
            row = MappingRow(
                name=column.id,
                stored_values=column.shown_values,
                is_masked=column.id in proposal.masked,
                is_required=column.id in required and state not in ("chosen", "remembered"),
                key=chosen,
                file_values=() if chosen is None else self._file_values(chosen),
                state=state,
                reason=reason,
            )
            rows.append(row)
        urgent = sorted(rows, key=lambda row: (row.is_settled, not row.is_required, row.key is None))
        kept = {row.name for row in urgent[: max(MOST_OPTIONS // max(len(self.options), 1), LEAST_ROWS)]}
        return [row for row in rows if row.name in kept]

    @property
    def is_waiting(self) -> bool:
        """Tell whether a row asks for an answer. The first rows then give way to it, since they are not yet right."""
        return any(row.state in ("suggested", "disputed") or row.is_required for row in self.rows)

    @property
    def rows_not_shown(self) -> int:
        return len(self.proposal.columns) - len(self.rows)

    @property
    def suggested(self) -> list[str]:
        """Return the pairs that *Accept all* accepts, which are those on show."""
        return [row.pair for row in self.rows if row.state == "suggested"]

    @property
    def others(self) -> list[tuple[str, tuple[str, ...]]]:
        """Return the key and some values of the file's unknown columns that no row shows."""
        shown = {row.key for row in self.rows}
        keys = [each.id for each in self.proposal.new if each.id not in shown]
        return [(key, self._file_values(key)) for key in keys[:MOST_NEW_SHOWN]]

    def _file_values(self, key: str) -> tuple[str, ...]:
        """Return a column's first values as they are written, or else plainly, as for one that is left out."""
        assert self.state.draft.preview is not None
        written = self.state.draft.preview.findings.columns[key].values
        return written or next((each.shown_values for each in self.state.draft.preview.unmapped if each.id == key), ())
