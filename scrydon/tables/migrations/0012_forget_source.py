"""Forgetting a source is a kind of change."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0011_stops_unusual"),
    ]

    operations = [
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
                    ("forget", "Forgetting a source"),
                ],
                max_length=8,
            ),
        ),
    ]
