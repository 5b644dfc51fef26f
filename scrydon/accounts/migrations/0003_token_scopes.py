"""Tokens get a scope and an expiry. Those that exist keep all their owner's rights, and never expire."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_signed_out_at"),
    ]

    operations = [
        migrations.AddField(
            model_name="token",
            name="expires_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="token",
            name="is_link",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="token",
            name="read_only",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="token",
            name="table_ids",
            field=models.JSONField(null=True),
        ),
    ]
