import annotator_app.models.studies
import annotator_app.models.visits
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator_app', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='ActionType',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=80)),
                ('key', models.CharField(max_length=200, unique=True)),
            ],
        ),
        migrations.CreateModel(
            name='Node',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=100)),
                ('label', models.CharField(blank=True, max_length=255)),
                ('x', models.FloatField(default=0)),
                ('y', models.FloatField(default=0)),
                ('extent', models.FloatField()),
                ('side', models.PositiveSmallIntegerField()),
                ('frames', models.JSONField()),
                ('cut', models.CharField(blank=True, max_length=10)),
                ('depth', models.PositiveSmallIntegerField(default=0)),
                ('right', models.IntegerField(default=0)),
                ('wrong', models.IntegerField(default=0)),
                ('ungraded', models.IntegerField(default=0)),
                ('graded_right', models.IntegerField(default=0)),
                ('graded_wrong', models.IntegerField(default=0)),
                ('published_rate', models.FloatField(null=True)),
                ('taken', models.IntegerField(default=0)),
                ('quota', models.IntegerField(default=0)),
                ('pruned', models.BooleanField(default=False)),
                ('extended', models.BooleanField(default=False)),
                ('state', models.CharField(blank=True, default='untested', max_length=12)),
                ('result', models.CharField(blank=True, max_length=12)),
                ('probability', models.FloatField(null=True)),
                ('confirmation', models.CharField(blank=True, max_length=10)),
                ('origin', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='copies', to='annotator_app.node')),
                ('parent', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='children', to='annotator_app.node')),
            ],
        ),
        migrations.CreateModel(
            name='Participant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('identity', models.CharField(max_length=64, unique=True)),
                ('provider', models.CharField(max_length=20)),
                ('worker_id', models.CharField(blank=True, max_length=200)),
                ('pseudonym', models.CharField(default=annotator_app.models.visits.new_pseudonym, max_length=20, unique=True)),
                ('erased_at', models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Phrase',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.CharField(max_length=600)),
                ('verdict', models.BooleanField(null=True)),
                ('by_grader', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='NodeClip',
            fields=[
                ('node', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='clip', serialize=False, to='annotator_app.node')),
                ('count', models.PositiveSmallIntegerField()),
                ('hz', models.FloatField()),
                ('pixels', models.BinaryField()),
                ('sheet', models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name='Exposure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('turn', models.PositiveIntegerField(default=0)),
                ('state', models.CharField(choices=[('shown', 'Shown'), ('answered', 'Answered'), ('lapsed', 'Lapsed')], default='shown', max_length=10)),
                ('expires_at', models.DateTimeField(null=True)),
                ('action_type', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotator_app.actiontype')),
                ('node', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='exposures', to='annotator_app.node')),
                ('participant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to='annotator_app.participant')),
            ],
            options={
                'default_related_name': 'exposures',
            },
        ),
        migrations.CreateModel(
            name='Grade',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('right', models.BooleanField()),
                ('decides', models.BooleanField(default=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('grader', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('phrase', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='grades', to='annotator_app.phrase')),
            ],
        ),
        migrations.CreateModel(
            name='Response',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('object_text', models.CharField(blank=True, max_length=200)),
                ('action_text', models.CharField(blank=True, max_length=200)),
                ('excluded', models.CharField(blank=True, choices=[('catch', 'failed a catch trial'), ('playback', 'the clip did not play at its rate'), ('surplus', 'came after the panel was full')], max_length=10)),
                ('response_ms', models.PositiveIntegerField(default=0)),
                ('playback', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('exposure', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='response', to='annotator_app.exposure')),
                ('node', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='responses', to='annotator_app.node')),
                ('phrase', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='responses', to='annotator_app.phrase')),
            ],
        ),
        migrations.CreateModel(
            name='Rubric',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('part', models.CharField(blank=True, max_length=80)),
                ('words', models.JSONField()),
                ('action_type', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotator_app.actiontype')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rubrics', to='annotator_app.project')),
            ],
        ),
        migrations.AddField(
            model_name='phrase',
            name='rubric',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='phrases', to='annotator_app.rubric'),
        ),
        migrations.CreateModel(
            name='Search',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('kind', models.CharField(choices=[('reduction', 'Reduction'), ('confirmation', 'Confirmation'), ('probe', 'Probe'), ('list', 'List')], default='reduction', max_length=12)),
                ('crowd', models.CharField(choices=[('people', 'People'), ('published', 'Published'), ('model', 'Model')], default='people', max_length=10)),
                ('video_frames', models.JSONField(default=list)),
                ('x', models.PositiveIntegerField(default=0)),
                ('y', models.PositiveIntegerField(default=0)),
                ('extent', models.PositiveIntegerField(default=50)),
                ('side', models.PositiveSmallIntegerField(default=50)),
                ('strategy', models.CharField(default='adaptive', max_length=10)),
                ('follow', models.CharField(default='best', max_length=5)),
                ('panel', models.PositiveSmallIntegerField(default=30)),
                ('threshold', models.FloatField(default=0.5)),
                ('crop_rule', models.CharField(default='area', max_length=4)),
                ('exact_scale', models.BooleanField(default=False)),
                ('results_wanted', models.PositiveSmallIntegerField(default=1)),
                ('at_once', models.PositiveSmallIntegerField(default=10)),
                ('display_px', models.PositiveSmallIntegerField(default=100)),
                ('rate_hz', models.FloatField(default=2)),
                ('greyscale', models.BooleanField(default=True)),
                ('as_recorded', models.BooleanField(default=False)),
                ('status', models.CharField(choices=[('preparing', 'Preparing'), ('running', 'Running'), ('paused', 'Paused'), ('finished', 'Finished'), ('failed', 'Failed')], default='preparing', max_length=10)),
                ('outcome', models.CharField(blank=True, max_length=20)),
                ('error', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('action_type', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='searches', to='annotator_app.actiontype')),
                ('rubric', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='searches', to='annotator_app.rubric')),
                ('source', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='follow_ups', to='annotator_app.search')),
                ('video', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator_app.video')),
            ],
        ),
        migrations.AddField(
            model_name='node',
            name='search',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='nodes', to='annotator_app.search'),
        ),
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('kind', models.CharField(choices=[('recognition', 'Recognition'), ('annotation', 'Annotation')], default='recognition', max_length=12)),
                ('status', models.CharField(choices=[('draft', 'Draft'), ('live', 'Live'), ('paused', 'Paused'), ('closed', 'Closed')], default='draft', max_length=10)),
                ('link_key', models.CharField(default=annotator_app.models.studies.new_secret, max_length=40, unique=True)),
                ('consent', models.TextField(default='This is a research study of how people see actions in video. We store what you enter, how long it took, and how the clips played on your screen. Results are reported under a pseudonym.\n\nTaking part is voluntary and you may stop at any time. To have your data erased, contact the researcher who invited you.', max_length=20000)),
                ('instructions', models.TextField(default="You will see a few small, blurry clips, each playing in a loop. For each one, say in a word or two what object you see and what action is taking place.\n\nSome clips are very hard. Give your best guess, or type “don't know”. Please do not zoom the page.", max_length=20000)),
                ('debrief', models.TextField(default='Your answers help to find out what people see in video. Please do not describe the clips to anyone who might take part.', max_length=20000)),
                ('practice_trials', models.PositiveSmallIntegerField(default=1)),
                ('catch_trials', models.PositiveSmallIntegerField(default=1)),
                ('trial_minutes', models.PositiveSmallIntegerField(default=3)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='studies', to='annotator_app.project')),
            ],
        ),
        migrations.AddField(
            model_name='search',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='searches', to='annotator_app.study'),
        ),
        migrations.CreateModel(
            name='Visit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('assignment_id', models.CharField(blank=True, max_length=200)),
                ('arrival', models.JSONField(default=dict)),
                ('token', models.CharField(default=annotator_app.models.studies.new_secret, max_length=40, unique=True)),
                ('stage', models.CharField(choices=[('consent', 'Consent'), ('instructions', 'Instructions'), ('work', 'Work'), ('done', 'Done'), ('declined', 'Declined')], default='consent', max_length=12)),
                ('turn', models.PositiveIntegerField(default=0)),
                ('trial', models.JSONField(null=True)),
                ('waiting_since', models.DateTimeField(null=True)),
                ('shown', models.PositiveIntegerField(default=0)),
                ('checks', models.JSONField(default=list)),
                ('failed_check', models.BooleanField(default=False)),
                ('completion_code', models.CharField(blank=True, db_index=True, max_length=20)),
                ('redeemed_at', models.DateTimeField(null=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('seen_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(null=True)),
                ('participant', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='visits', to='annotator_app.participant')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='visits', to='annotator_app.study')),
            ],
        ),
        migrations.AddField(
            model_name='exposure',
            name='visit',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='exposures', to='annotator_app.visit'),
        ),
        migrations.CreateModel(
            name='EditReceipt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('edit_id', models.CharField(max_length=64)),
                ('version', models.PositiveIntegerField()),
                ('annotation', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator_app.annotation')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('annotation', 'edit_id'), name='edit_once')],
            },
        ),
        migrations.AddIndex(
            model_name='phrase',
            index=models.Index(fields=['rubric', 'verdict'], name='annotator_a_rubric__f77d42_idx'),
        ),
        migrations.AddConstraint(
            model_name='phrase',
            constraint=models.UniqueConstraint(fields=('rubric', 'text'), name='phrase_once'),
        ),
        migrations.AddIndex(
            model_name='node',
            index=models.Index(condition=models.Q(('taken__lt', models.F('quota'))), fields=['search'], name='open_places'),
        ),
        migrations.AddConstraint(
            model_name='node',
            constraint=models.UniqueConstraint(fields=('search', 'key'), name='node_once'),
        ),
        migrations.AddConstraint(
            model_name='search',
            constraint=models.UniqueConstraint(condition=models.Q(('kind', 'confirmation')), fields=('source',), name='one_confirmation'),
        ),
        migrations.AddConstraint(
            model_name='visit',
            constraint=models.UniqueConstraint(fields=('study', 'participant', 'assignment_id'), name='visit_once'),
        ),
        migrations.AddIndex(
            model_name='exposure',
            index=models.Index(condition=models.Q(('state', 'shown')), fields=['expires_at'], name='places_held'),
        ),
        migrations.AddConstraint(
            model_name='exposure',
            constraint=models.UniqueConstraint(fields=('participant', 'action_type'), name='exposed_once'),
        ),
    ]
