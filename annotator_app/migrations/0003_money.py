from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator_app', '0002_money'),
    ]

    operations = [
        migrations.RemoveField(
            model_name='provideraccount',
            name='hook_secret',
        ),
        migrations.RemoveField(
            model_name='provideraccount',
            name='secret',
        ),
        migrations.RemoveField(
            model_name='webhook',
            name='secret',
        ),
        migrations.AddField(
            model_name='keycheck',
            name='vault_digest',
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name='project',
            name='renamings',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='provideraccount',
            name='sealed_hook_secret',
            field=models.TextField(default=''),
        ),
        migrations.AddField(
            model_name='provideraccount',
            name='sealed_secret',
            field=models.TextField(default=''),
        ),
        migrations.AddField(
            model_name='revision',
            name='renamings_seen',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='webhook',
            name='sealed_secret',
            field=models.TextField(default=''),
        ),
    ]
