import annotator_app.models.webhooks
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator_app', '0011_crowds'),
    ]

    operations = [
        migrations.CreateModel(
            name='Webhook',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('url', models.CharField(max_length=1000)),
                ('events', models.JSONField()),
                ('secret', models.CharField(default=annotator_app.models.webhooks.new_secret, max_length=64)),
                ('allow_private', models.BooleanField(default=False)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='webhooks', to='annotator_app.project')),
            ],
        ),
        migrations.CreateModel(
            name='WebhookMessage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=100)),
                ('event', models.CharField(max_length=30)),
                ('data', models.JSONField()),
                ('tries', models.PositiveIntegerField(default=0)),
                ('outcome', models.CharField(blank=True, max_length=300)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('delivered_at', models.DateTimeField(null=True)),
                ('webhook', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='messages', to='annotator_app.webhook')),
            ],
            options={
                'indexes': [models.Index(condition=models.Q(('delivered_at', None)), fields=['webhook', 'id'], name='owed')],
                'constraints': [models.UniqueConstraint(fields=('webhook', 'key'), name='event_told_once')],
            },
        ),
    ]
