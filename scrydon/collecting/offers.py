"""The buttons that a draft's page offers to a sender or a reviewer.

A button posts only its token. The server makes the list again and looks the token up, so nobody can ask for an edit
that was not on offer, and a button on an outdated page does nothing.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from ingest.findings import Answer, Question
from ingest.problems import Problem, Refusal
from ingest.schema import Edit
from scrydon.tables.records import digest
from scrydon.uploads import editing, forms, placing
from scrydon.uploads.models import Draft
from scrydon.uploads.state import DraftState

MOST_QUESTIONS = 20
NOT_ON_OFFER = Problem(
    "page-outdated", "The file has changed since you opened the page, so nothing was changed.", "Look at it again."
)


@dataclass(frozen=True)
class Offer:
    """A button, and what it changes in a draft: its settings, its columns or how it is loaded."""

    label: str
    options: dict[str, Any] = field(default_factory=dict)
    edits: dict[str, Edit] = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)

    @property
    def token(self) -> str:
        """Return what the button posts."""
        return digest(self.options, self.edits, self.choices)[:16]


def take(draft: Draft, offers: Iterable[Offer], token: str) -> None:
    """Make the change that the button with this token stands for, or raise a Refusal if it is not among the offers."""
    if not (offer := next((each for each in offers if each.token == token), None)):
        raise Refusal(NOT_ON_OFFER)
    if offer.options:
        editing.set_options(actor=draft.uploader, draft=draft, options=offer.options)
    if offer.edits:
        editing.edit_columns(actor=draft.uploader, draft=draft, edits=offer.edits)
    if offer.choices:
        editing.choose(actor=draft.uploader, draft=draft, choices=offer.choices)


def open_questions(state: DraftState) -> list[tuple[Question, list[Offer]]]:
    """Return the first questions about the draft's file, each with a button for each of its answers."""
    questions = state.findings.questions[:MOST_QUESTIONS]
    return [(question, [_answering(state, question, each) for each in question.answers]) for question in questions]


def _answering(state: DraftState, question: Question, answer: Answer) -> Offer:
    if question.row is not None:
        place = placing.keep_row if answer.setting == "keep_rows" else placing.leave_out_row
        sheet = question.sheet if len(state.findings.options.sheet_names) > 1 else ""
        return Offer(answer.meaning, options=place(state.draft.load.options, sheet, question.row))
    chosen: dict[str, Any] = {question.kind: answer.choice}
    if question.kind in {each.name for each in fields(Edit)}:
        return Offer(answer.meaning, edits={question.key: Edit(**chosen)})
    return Offer(answer.meaning, options=forms.cleaned(chosen, forms.OPTIONS))
