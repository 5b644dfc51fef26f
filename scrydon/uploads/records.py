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


TYPES: dict[str, object] = {
    "load": Load,
    "document": Choices,
    "mistakes": tuple[Mistake, ...],
    "preview": FileCheck | None,
    "result": FileCheck | None,
    "problems": tuple[Problem, ...],
    "plan": Plan | None,
    "profiles": dict[str, Profile],
}
"""The type of each stored value, by the name of the model's attribute."""
