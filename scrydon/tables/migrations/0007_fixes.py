"""Receipts count the fixes of a load, and a stored cell can be corrected."""

from typing import Any

from django.db import migrations, models

import scrydon.tables.models.fields


def mark_downloads_of_bad_rows(apps: Any, _: Any) -> None:
    """Mark the loads whose file had the column that a download of bad rows begins with."""
    receipts = apps.get_model("tables", "Receipt").objects
    receipts.filter(change__request__contains='"Why it was set aside"').update(is_download_of_bad_rows=True)


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0006_remove_saved_options"),
    ]

    operations = [
        migrations.AddField(
            model_name="receipt",
            name="fixed",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="receipt",
            name="left_out",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="receipt",
            name="mended_rows",
            field=scrydon.tables.models.fields.RecordField(default=list),
        ),
        migrations.AddField(
            model_name="receipt",
            name="mends",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="receipt",
            name="is_download_of_bad_rows",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="change",
            name="kind",
            field=models.CharField(
                choices=[
                    ("create", "New table"),
                    ("declare", "New empty table"),
                    ("load", "Load"),
                    ("schema", "Schema edit"),
                    ("restore", "Restore"),
                    ("delete", "Deletion of rows"),
                    ("correct", "Correction of a cell"),
                ],
                max_length=8,
            ),
        ),
        migrations.RunPython(mark_downloads_of_bad_rows, migrations.RunPython.noop),
    ]
