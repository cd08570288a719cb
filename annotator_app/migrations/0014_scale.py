from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator_app', '0013_nets'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='response',
            index=models.Index(condition=models.Q(('excluded__gt', '')), fields=['node', 'excluded'], name='left_out'),
        ),
    ]
