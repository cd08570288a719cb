from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator_app', '0008_assist'),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='video',
            name='annotator_a_project_e9452c_idx',
        ),
        migrations.AddIndex(
            model_name='video',
            index=models.Index(fields=['project', 'deleted_at'], name='annotator_a_project_552795_idx'),
        ),
        migrations.AddIndex(
            model_name='video',
            index=models.Index(fields=['project', 'deleted_at', 'name'], name='annotator_a_project_402944_idx'),
        ),
    ]
