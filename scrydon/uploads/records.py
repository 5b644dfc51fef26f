"""The types of what a draft and its check keep as JSON."""

from dataclasses import dataclass

from ingest.plan import Plan
from ingest.problems import Problem
from ingest.profiles import Profile
from ingest.recipe import Choices
from scrydon.tables.loading import FileCheck, Load


@dataclass(frozen=True)
class Mistake:
    """Entries that could not be saved. They stay on the page, and block the load, until they are put right."""

    entries: dict[str, str]
    problem: Problem


@dataclass(frozen=True)
class LastEdit:
    """When and where one value of a draft was last changed."""

    key: str | None
    """The column's key, or None for what concerns the whole load."""
    field: str
    revision: int
    tab: str | None
    """The browser tab's id, or None for the API and for a reviewer's amendment."""


TYPES: dict[str, object] = {
    "load": Load,
    "document": Choices,
    "mistakes": tuple[Mistake, ...],
    "last_edits": tuple[LastEdit, ...],
    "preview": FileCheck | None,
    "result": FileCheck | None,
    "problems": tuple[Problem, ...],
    "plan": Plan | None,
    "profiles": dict[str, Profile],
}
"""The type of each stored value, by the name of the model's attribute."""
