from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator_app', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='submission',
            name='approval_refused',
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name='bonus',
            name='kind',
            field=models.CharField(choices=[('extra', 'Given by a researcher'), ('late', 'The reward of someone who finished, though their place was returned'), ('outside', "Found in the provider's books")], max_length=10),
        ),
    ]
