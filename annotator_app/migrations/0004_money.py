from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator_app', '0003_money'),
    ]

    operations = [
        migrations.CreateModel(
            name='Gap',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start', models.DateTimeField()),
                ('end', models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name='participant',
            name='has_lost_exposures',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='provideraccount',
            name='recall_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='visit',
            name='catch_trials',
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='visit',
            name='practice_trials',
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name='campaign',
            name='waiting_for',
            field=models.CharField(blank=True, choices=[('address', 'The public address does not answer.'), ('grading', 'Answers need grading before anyone else is useful.'), ('work', 'There is nothing to give a new person just now.'), ('finishing', 'The study seems to have finished.'), ('budget', 'The budget does not cover another place.'), ('recall', 'The provider has yet to say who took part since the backup.')], max_length=10),
        ),
        migrations.AlterField(
            model_name='response',
            name='excluded',
            field=models.CharField(blank=True, choices=[('catch', 'failed a catch trial'), ('playback', 'the clip did not play at its rate'), ('surplus', 'came after the panel was full'), ('restore', 'came from someone who may have seen the action type before')], max_length=10),
        ),
    ]
