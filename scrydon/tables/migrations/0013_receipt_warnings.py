"""Receipts keep how many rows broke each rule that only warns."""

from django.db import migrations

import scrydon.tables.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0012_forget_source"),
    ]

    operations = [
        migrations.AddField(
            model_name="receipt",
            name="warnings",
            field=scrydon.tables.models.fields.RecordField(default=list),
        ),
    ]
