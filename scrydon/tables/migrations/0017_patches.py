from django.db import migrations, models

import scrydon.tables.models.fields


class Migration(migrations.Migration):
    dependencies = [("tables", "0016_blocked_except_columns")]

    operations = [
        migrations.AddField("table", "compaction", models.UUIDField(null=True)),
        migrations.AddField("version", "stored_patch", scrydon.tables.models.fields.RecordField(default=dict)),
        migrations.AddField("version", "stored_compactions", scrydon.tables.models.fields.RecordField(default=list)),
    ]
