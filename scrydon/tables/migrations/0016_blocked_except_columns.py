from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tables", "0015_purpose_and_level_rules")]

    operations = [
        migrations.AddField(model_name="blockedvalue", name="except_columns", field=models.JSONField(default=list)),
    ]
