import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import scrydon.tables.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0004_senders"),
        ("tables", "0016_blocked_except_columns"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("key", models.CharField(max_length=64)),
                ("title", models.TextField()),
                ("size", models.BigIntegerField()),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting for its turn"),
                            ("checking", "Checking the rows"),
                            ("writing", "Writing the rows"),
                            ("erasing", "Erasing"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=8,
                    ),
                ),
                ("progress", models.FloatField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("has_page", models.BooleanField(default=False)),
                ("order", scrydon.tables.models.fields.RecordField(default=dict)),
                ("form", scrydon.tables.models.fields.RecordField(default=dict)),
                ("stored_problems", scrydon.tables.models.fields.RecordField(default=list)),
                (
                    "actor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "change",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="tables.change"
                    ),
                ),
                (
                    "table",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="jobs", to="tables.table"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="accounts.team"
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("stage__in", ["done", "failed"]), _negated=True),
                        fields=("key",),
                        name="one_job_per_key",
                    )
                ],
            },
        ),
    ]
