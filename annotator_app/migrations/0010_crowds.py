from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator_app', '0009_video'),
    ]

    operations = [
        migrations.AddField(
            model_name='attempt',
            name='failed_loads',
            field=models.PositiveIntegerField(default=0),
        ),
    ]
