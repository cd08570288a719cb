from django import template

from annotator_app.core.video.limits import MAX_FILE_BYTES
from annotator_app.core.video.sources import MOVIE_SUFFIXES
from annotator_app.core.video.stills import IMAGE_SUFFIXES
from annotator_app.services.media import uploads

register = template.Library()


@register.simple_tag
def upload_rules() -> dict[str, object]:
    """What the browser must know to pick and send files as the server would."""
    return {
        "movies": sorted(MOVIE_SUFFIXES),
        "images": sorted(IMAGE_SUFFIXES),
        "chunkBytes": uploads.CHUNK_BYTES,
        "maxGigabytes": MAX_FILE_BYTES // 10**9,
    }
