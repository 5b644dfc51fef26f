from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("uploads", "0003_checks_with_recipes")]

    operations = [migrations.AddField("draft", "last_edits_json", models.TextField(default="[]"))]
