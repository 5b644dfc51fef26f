from django.db import migrations

import scrydon.tables.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("publishing", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="publication",
            name="stored_identity",
            field=scrydon.tables.models.fields.RecordField(default=dict),
        ),
    ]
