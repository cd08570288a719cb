import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator_app', '0005_video'),
    ]

    operations = [
        migrations.CreateModel(
            name='BaselineRun',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('options', models.JSONField(default=dict)),
                ('taxonomy_json', models.JSONField(default=dict)),
                ('data', models.JSONField(null=True)),
                ('tables', models.JSONField(null=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator_app.job')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='baseline_runs', to='annotator_app.project')),
                ('repeat_of', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='repeats', to='annotator_app.baselinerun')),
            ],
        ),
        migrations.CreateModel(
            name='RunVideo',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('use', models.CharField(choices=[('train', 'Train'), ('validation', 'Validation'), ('test', 'Test'), ('unscored', 'Unscored')], max_length=10)),
                ('long', models.BooleanField(default=False)),
                ('annotation_version', models.PositiveIntegerField(default=0)),
                ('facts', models.JSONField(default=dict)),
                ('annotation', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator_app.annotation')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='videos', to='annotator_app.baselinerun')),
                ('video', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator_app.video')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('run', 'video'), name='video_once_in_a_run')],
            },
        ),
    ]
