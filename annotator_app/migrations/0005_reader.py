from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator_app', '0004_money'),
    ]

    operations = [
        migrations.AddField(
            model_name='baselinerun',
            name='renamings_seen',
            field=models.PositiveIntegerField(default=0),
        ),
    ]
