from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("helpdesk", "0001_initial")]
    operations = [
        migrations.RenameField("Ticket", "body", "content"),
        migrations.RenameField("Ticket", "mood", "sentiment"),
        migrations.AlterField("Ticket", "content", models.TextField()),
    ]
