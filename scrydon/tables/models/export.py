"""The model by which a table recognises its own exports."""

from django.db import models

from scrydon.tables.models.fields import RecordField


class Export(models.Model):
    """A file that a table gave out, so that it is known again if it comes back."""

    table = models.ForeignKey("Table", models.CASCADE, related_name="exports")
    size = models.BigIntegerField()
    checksum = models.CharField(max_length=64)  # Keyed, since a small file could be found from its SHA-256 by trying.
    format = models.CharField(max_length=8)
    raw = models.BooleanField()
    columns = RecordField()  # The name and type of each.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["table", "size", "checksum"], name="one_export_per_content")]

    def __str__(self) -> str:
        return f"Export of {self.table}"
