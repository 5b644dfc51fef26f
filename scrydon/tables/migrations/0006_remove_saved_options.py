from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tables", "0005_fill_recipes")]

    operations = [migrations.RemoveField("table", "saved_options")]
