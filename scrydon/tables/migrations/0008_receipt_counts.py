"""Receipts keep what a load did to the stored rows."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0007_fixes"),
    ]

    operations = [
        migrations.AddField(
            model_name="receipt",
            name="changed",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="receipt",
            name="existing",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="receipt",
            name="inserted",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="receipt",
            name="is_partial",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="receipt",
            name="removed",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="receipt",
            name="replaces",
            field=models.PositiveIntegerField(null=True),
        ),
    ]
