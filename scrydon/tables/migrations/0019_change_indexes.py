from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_senders"),
        ("tables", "0018_fill_patches"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="change",
            index=models.Index(fields=["table", "status", "team"], name="changes_of_table_by_status"),
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(fields=["team", "status"], name="changes_of_team_by_status"),
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(fields=["table", "team", "author", "kind", "created_at"], name="latest_like_change"),
        ),
    ]
