"""The shapes of what a draft and its check keep as JSON."""

from dataclasses import dataclass, field

from ingest.documents.document import declared_but_missing
from ingest.plan import Plan
from ingest.problems import Problem
from ingest.profiles import Profile
from ingest.schema import Column
from scrydon.tables.loading import Checked, Load


@dataclass(frozen=True)
class Seen:
    """What was found in the file, and under which settings and edits."""

    load: Load
    checked: Checked
    sampled: dict[str, Column] = field(default_factory=dict)
    """The edited columns as the sample alone gives them under the same edits, to tell what later rows changed."""


@dataclass(frozen=True)
class Mistake:
    """Entries that could not be saved. They stay on the page, and in the way, until they are put right."""

    entries: dict[str, str]
    problem: Problem

    @classmethod
    def if_missing(cls, key: str) -> "Mistake":
        """To have declared a column is a mistake only while the file lacks it."""
        return cls({"include": "true"}, declared_but_missing(key))

    @property
    def is_of_absence(self) -> bool:
        return self.problem.code == "declared-column-missing"


SHAPES: dict[str, object] = {
    "load": Load,
    "mistakes": tuple[Mistake, ...],
    "preview": Seen | None,
    "seen": Seen | None,
    "problems": tuple[Problem, ...],
    "plan": Plan | None,
    "profiles": dict[str, Profile],
}
"""By the name of the model's attribute."""
