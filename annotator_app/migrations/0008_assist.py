import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator_app', '0007_crowds'),
    ]

    operations = [
        migrations.CreateModel(
            name='FrameEncoding',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('frame', models.PositiveIntegerField()),
                ('used_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('video', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='encodings', to='annotator_app.video')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('video', 'frame'), name='frame_encoded_once')],
            },
        ),
    ]
