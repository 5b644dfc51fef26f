"""The model of a team's rule about levels."""

import re
from fnmatch import fnmatchcase

from django.db import models

from ingest.column_kinds import label_of
from ingest.schema import Column
from scrydon.accounts.models import Team

_PUNCTUATION = re.compile(r"[^\w*]|_")


def comparable(name: str) -> str:
    """Return a name without its case, spaces and punctuation, so that `Post Code` is the same as `postcode`."""
    return _PUNCTUATION.sub("", name.casefold())


class LevelRule(models.Model):
    """The lowest level that a team wants for the columns of one kind, or else for those of one name."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="level_rules")
    kind = models.CharField(max_length=32, blank=True)
    name = models.CharField(max_length=128, blank=True)  # A * stands for any text.
    level = models.CharField(max_length=16)

    class Meta:
        ordering = ["kind", "name", "level"]
        constraints = [models.UniqueConstraint(fields=["team", "kind", "name", "level"], name="each_level_rule_once")]

    def __str__(self) -> str:
        return f"columns {self.subject} are {self.level}"

    @property
    def subject(self) -> str:
        """Return the words that say which columns are meant, such as `named postcode`."""
        return f"of the kind “{label_of(self.kind)}”" if self.kind else f"named {self.name}"

    def covers(self, column: Column, kind: str) -> bool:
        """Tell whether the rule is about this column, which holds that kind of data."""
        if self.kind:
            return self.kind == kind
        pattern = comparable(self.name)
        return any(fnmatchcase(comparable(each), pattern) for each in (column.name, column.header))
