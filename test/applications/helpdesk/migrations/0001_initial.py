from django.contrib.postgres.operations import CreateExtension
from django.db import migrations, models

INSTALL_TRIGGERS = """
    SELECT connotation_create('mood', '{+,-,0}', 'product');
    SELECT connotation_train('superb', '+', 'mood'), connotation_train('awful', '-', 'mood');
    SELECT connotation_auto_train('helpdesk_ticket', 'body', 'verdict', 'mood');
    SELECT connotation_auto_label('helpdesk_ticket', label_column => 'mood', model => 'mood',
                                  probability_column => 'certainty',
                                  body_expression => $$concat_ws('. ', subject, body)$$);
"""


class Migration(migrations.Migration):
    operations = [
        CreateExtension("connotation"),
        migrations.CreateModel(
            "Ticket",
            [
                ("id", models.BigAutoField(primary_key=True)),
                ("subject", models.CharField(max_length=100, default="")),
                ("body", models.CharField(max_length=500)),
                ("mood", models.CharField(max_length=10, null=True)),
                ("certainty", models.FloatField(null=True)),
                ("verdict", models.CharField(max_length=10, null=True)),
                ("is_open", models.BooleanField(default=True)),
            ],
        ),
        migrations.RunSQL(INSTALL_TRIGGERS),
    ]
