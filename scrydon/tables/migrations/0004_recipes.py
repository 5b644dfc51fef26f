import django.db.models.deletion
from django.db import migrations, models

import scrydon.tables.models.fields


class Migration(migrations.Migration):
    dependencies = [("tables", "0003_link_rounds")]

    operations = [
        migrations.CreateModel(
            name="RecipeVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("definition", scrydon.tables.models.fields.RecordField()),
                (
                    "table",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="recipe_versions", to="tables.table"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            "version",
            "recipes",
            models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="versions",
                to="tables.recipeversion",
            ),
        ),
        migrations.AddField("change", "plan_hash", models.CharField(blank=True, max_length=64)),
        migrations.AddField("change", "planned_for", models.PositiveIntegerField(null=True)),
        migrations.AddField("receipt", "filtered", models.BigIntegerField(default=0)),
        migrations.AddField("receipt", "added", models.BigIntegerField(default=0)),
    ]
