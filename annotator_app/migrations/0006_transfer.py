import annotator_app.models.base
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator_app', '0005_reader'),
    ]

    operations = [
        migrations.AlterField(
            model_name='track',
            name='outlines',
            field=models.JSONField(decoder=annotator_app.models.base.FastDecoder, default=list, encoder=annotator_app.models.base.FastEncoder),
        ),
    ]
