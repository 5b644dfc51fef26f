"""Tables have row filters, and setting one is a kind of change."""

from django.db import migrations, models

import scrydon.tables.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0009_receipt_is_export"),
    ]

    operations = [
        migrations.AddField(
            model_name="table",
            name="row_filters",
            field=scrydon.tables.models.fields.RecordField(default=list),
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
                    ("filter", "Row filter"),
                ],
                max_length=8,
            ),
        ),
    ]
