"""Receipts tell whether the file was one of the table's own exports."""

from typing import Any

from django.db import migrations, models


def mark_exports(apps: Any, _: Any) -> None:
    """Mark the loads whose file was read as an export."""
    receipts = apps.get_model("tables", "Receipt").objects
    for kind in ("export", "edited export"):
        receipts.filter(change__request__contains=f'"own_file":"{kind}"').update(is_export=True)


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0008_receipt_counts"),
    ]

    operations = [
        migrations.AddField(
            model_name="receipt",
            name="is_export",
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(mark_exports, migrations.RunPython.noop),
    ]
