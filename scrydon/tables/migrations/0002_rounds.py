"""Changes get their rounds and amendments."""

import django.db.models.deletion
from django.db import migrations, models

import scrydon.tables.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="change",
            name="led_to",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="earlier_tries", to="tables.table"
            ),
        ),
        migrations.AddField(
            model_name="change",
            name="previous",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="tables.change"
            ),
        ),
        migrations.AddField(
            model_name="change",
            name="stored_amendments",
            field=scrydon.tables.models.fields.RecordField(default=list),
        ),
    ]
