"""Open questions, with one answer on offer for all that are alike."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from ingest.findings import Answer, Question
from ingest.schema import Edit
from scrydon.uploads.page.settings import LABELS
from scrydon.uploads.page.tokens import EditButton, token_of

MOST_QUESTIONS_SHOWN = 4


@dataclass(frozen=True)
class QuestionGroup:
    """Questions of one kind that have the same possible answers."""

    questions: list[Question]

    @property
    def about_rows(self) -> list[Question]:
        """Return the first questions, if they ask whether a row is data."""
        return [each for each in self.questions[:MOST_QUESTIONS_SHOWN] if each.row is not None]

    @property
    def is_about_file(self) -> bool:
        """Tell whether the answer is a setting of the whole file, which no edit of a column can give."""
        return self.questions[0].kind not in {each.name for each in fields(Edit)}

    @property
    def shown(self) -> list[tuple[Question, str, list[EditButton]]]:
        """Return the first questions, each with its column's token and a button for each answer."""
        return [
            (each, token_of(each.key), [EditButton(answer.meaning, _edit(each, answer)) for answer in each.answers])
            for each in self.questions[:MOST_QUESTIONS_SHOWN]
        ]

    @property
    def tokens(self) -> str:
        return " ".join(token_of(each.key) for each in self.questions)

    @property
    def answers(self) -> list[EditButton]:
        """Return the buttons that answer all of the group's questions at once."""
        first = self.questions[0]
        return [EditButton(LABELS.get(each.choice, each.meaning), _edit(first, each)) for each in first.answers]


def grouped(questions: Iterable[Question]) -> list[QuestionGroup]:
    """Group the questions that one answer can settle together."""
    alike = defaultdict(list)
    for question in questions:
        choices = frozenset(answer.choice for answer in question.answers if question.row is None)
        alike[question.kind, choices].append(question)
    return [QuestionGroup(each) for each in alike.values()]


def _edit(question: Question, answer: Answer) -> Edit:
    """Return the edit of a column that gives this answer."""
    chosen: dict[str, Any] = {question.kind: answer.choice}
    return Edit(**chosen)
