"""Drafts keep their files, settings and edits. Their previews and checks are made again, since those lack a recipe."""

import json
from typing import Any

from django.db import migrations, models


def start_checks_afresh(apps: Any, _: Any) -> None:
    apps.get_model("uploads", "Check").objects.all().delete()
    drafts = apps.get_model("uploads", "Draft").objects
    for pk, text in drafts.values_list("pk", "mistakes_json"):
        mistakes = json.loads(text)
        declared = [each for each in mistakes if each["problem"]["code"] == "declared-column-missing"]
        drafts.filter(pk=pk).update(
            preview_json="null",
            preview_hash="",
            similar_tables=[],
            document_json=json.dumps({"edits": {each["problem"]["column"]: {} for each in declared}}),
            mistakes_json=json.dumps([each for each in mistakes if each not in declared]),
        )


class Migration(migrations.Migration):
    dependencies = [("uploads", "0002_upload_attempt")]

    operations = [
        migrations.RenameField("draft", "preview_basis", "preview_hash"),
        migrations.RenameField("check", "basis", "inputs_hash"),
        migrations.RenameField("check", "seen_json", "result_json"),
        migrations.AddField("draft", "document_json", models.TextField(default="{}")),
        migrations.RunPython(start_checks_afresh),
    ]
