"""Rules judge the typed rows. A row that breaks one is a bad row.

To add one, write a module with a class that follows `Rule`, and add the class to `RULES`.
"""

from ingest.rules.not_null import NotNull
from ingest.rules.primary_key import PrimaryKey
from ingest.rules.rule import Lookups, Rule, Violation

__all__ = ["RULES", "Lookups", "Rule", "Violation"]

RULES: tuple[type[Rule], ...] = (NotNull, PrimaryKey)
