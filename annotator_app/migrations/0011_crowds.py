from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator_app', '0010_crowds'),
    ]

    operations = [
        migrations.AddField(
            model_name='listing',
            name='address',
            field=models.CharField(blank=True, max_length=300),
        ),
        migrations.AddField(
            model_name='submission',
            name='is_paid_by_bonus',
            field=models.BooleanField(default=False),
        ),
    ]
