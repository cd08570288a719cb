import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator_app', '0004_formats'),
    ]

    operations = [
        migrations.AddField(
            model_name='video',
            name='steady_rate',
            field=models.BooleanField(default=True),
        ),
        migrations.AddIndex(
            model_name='video',
            index=models.Index(models.F('project'), django.db.models.functions.text.Lower('code'), name='video_code'),
        ),
    ]
