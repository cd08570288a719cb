from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator_app', '0015_ops'),
    ]

    operations = [
        migrations.AlterField(
            model_name='campaign',
            name='waiting_for',
            field=models.CharField(blank=True, choices=[('address', 'The public address does not answer.'), ('grading', 'Answers need grading before anyone else is useful.'), ('work', 'There is nothing to give a new person just now.'), ('finishing', 'The study seems to have finished.'), ('budget', 'The budget does not cover another place.')], max_length=10),
        ),
    ]
