"""The model by which a team knows an erased person's value again, without keeping it."""

from django.db import models

from scrydon.accounts.models import Team


class BlockedValue(models.Model):
    """The keyed hash of a value that must not be loaded again. See `scrydon.tables.blocking`."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="blocked_values")
    erasure_id = models.UUIDField()  # The erasure that set the block, and with which it is lifted.
    digest = models.CharField(max_length=64)
    size = models.PositiveSmallIntegerField()  # In bytes. With `checksum`, it spares nearly every cell the slow hash.
    checksum = models.PositiveIntegerField()
    is_number = models.BooleanField()
    columns = models.JSONField(default=list)  # The physical names of those in which it counts. Empty for all.
    except_columns = models.JSONField(default=list)  # Those in which it names the person in another role.

    def __str__(self) -> str:
        return f"Blocked value {self.pk}"

    def counts_in(self, column: str) -> bool:
        """Tell whether the value is blocked in columns with this physical name, given in lower case."""
        return column in self.columns if self.columns else column not in self.except_columns
