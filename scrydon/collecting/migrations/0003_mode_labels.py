"""The ways to load a sent file get plainer labels."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collecting", "0002_matched"),
    ]

    operations = [
        migrations.AlterField(
            model_name="uploadlink",
            name="mode",
            field=models.CharField(
                choices=[
                    ("append", "Append its rows"),
                    ("upsert", "Update the rows with the same key, and add the others"),
                    ("replace", "Replace all rows"),
                ],
                default="append",
                max_length=8,
            ),
        ),
    ]
