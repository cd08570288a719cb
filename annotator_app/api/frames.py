"""A video's pictures, its frames' times and its original file."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from django.http import FileResponse, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app import storage
from annotator_app.api.base import ApiView, checked
from annotator_app.api.files import saved_as
from annotator_app.core.video import encode_jpeg, encode_png
from annotator_app.models.videos import Video
from annotator_app.selectors.frames import frame_index, original_name, require_frames
from annotator_app.services.media.frames import frame_jpegs, frame_picture, thumbnail

MAX_BATCH = 64
MAX_BATCH_PIXELS = 64 * 1920 * 1080
BYTES = "application/octet-stream"
# A frame never changes. But another data folder at this address uses the same ids, and another
# user has other rights, so what a browser keeps is tied to the sign-in.
KEEP = {"Cache-Control": "private, max-age=86400, immutable", "Vary": "Cookie, Authorization"}


class FrameQuery(serializers.Serializer[Any]):
    format = serializers.ChoiceField(["jpeg", "png"], default="jpeg", help_text="PNG is lossless.")
    width = serializers.IntegerField(min_value=1, required=False, help_text="At most this wide.")


class BatchQuery(serializers.Serializer[Any]):
    start = serializers.IntegerField(min_value=0)
    count = serializers.IntegerField(min_value=1, max_value=MAX_BATCH)
    step = serializers.IntegerField(min_value=1, default=1)


class TimesSerializer(serializers.Serializer[Any]):
    times = serializers.ListField(child=serializers.FloatField())


def frame_response(video: Video, number: int, query: Mapping[str, Any]) -> HttpResponse:
    """One frame, for a caller who has checked access. `query` is as `FrameQuery` describes."""
    require_frame(video, number)
    options: Any = checked(FrameQuery, query) if query else {"format": "jpeg"}
    width = min(options.get("width", video.width), video.width)
    if options["format"] == "jpeg" and width == video.width:
        [image] = frame_jpegs(video=video, numbers=[number])
    else:
        encode = encode_png if options["format"] == "png" else encode_jpeg
        image = encode(frame_picture(video=video, number=number, width=width))
    return HttpResponse(image, content_type=f"image/{options['format']}", headers=KEEP)


def batch_response(video: Video, query: Mapping[str, Any], last: int | None = None) -> HttpResponse:
    """Several frames, none after `last`, each as its length in four bytes and then its JPEG."""
    options = checked(BatchQuery, query)
    require_frame(video, options["start"])
    stop = video.frame_count if last is None else min(last + 1, video.frame_count)
    count = min(options["count"], MAX_BATCH_PIXELS // (video.width * video.height))
    numbers = range(options["start"], stop, options["step"])[:count]
    images = frame_jpegs(video=video, numbers=numbers)
    body = b"".join(part for image in images for part in (len(image).to_bytes(4, "little"), image))
    return HttpResponse(body, content_type=BYTES, headers={"Cache-Control": "no-store"})


def require_frame(video: Video, number: int) -> None:
    require_frames(video)
    if number >= video.frame_count:
        raise exceptions.NotFound(f"The video's frames are 0 to {video.frame_count - 1}.")


class Frame(ApiView):
    @extend_schema(parameters=[FrameQuery], responses={(200, "image/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, video_id: int, number: int) -> HttpResponse:
        """The Nth picture shown, from 0: upright, with square pixels."""
        return frame_response(self.find(Video, video_id), number, request.query_params)


class FrameBatch(ApiView):
    @extend_schema(
        operation_id="videos_frames_batch",
        parameters=[BatchQuery],
        responses={(200, BYTES): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, video_id: int) -> HttpResponse:
        """Frames for playback: each is a little-endian 32-bit length and then a JPEG.

        Fewer than `count` come at the video's end, or if its pictures are larger than 1080p.
        """
        return batch_response(self.find(Video, video_id), request.query_params)


class Thumbnail(ApiView):
    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, video_id: int) -> HttpResponse:
        """A small picture from near the middle of the video."""
        require_frames(video := self.find(Video, video_id))
        return HttpResponse(thumbnail(video=video), content_type="image/jpeg", headers=KEEP)


class Times(ApiView):
    serializer_class = TimesSerializer

    def get(self, request: Request, video_id: int) -> Response:
        """Each frame's time, in seconds after frame 0."""
        times = frame_index(self.find(Video, video_id)).times
        return Response({"times": times.round(6)}, headers=KEEP)


class Original(ApiView):
    @extend_schema(responses={(200, BYTES): OpenApiTypes.BINARY})
    def get(self, request: Request, video_id: int) -> HttpResponseBase:
        """The file as it was added, under the video's present name."""
        video = self.find(Video, video_id)
        file = storage.open_seekable(original_name(video.sha256))
        response = FileResponse(file, content_type=BYTES)
        name = video.name + PurePosixPath(video.filename).suffix
        response["Content-Disposition"] = saved_as(name)
        return response


urlpatterns = [
    path("videos/<int:video_id>/frames/<int:number>/", Frame.as_view(), name="frame"),
    path("videos/<int:video_id>/frames/", FrameBatch.as_view(), name="frames"),
    path("videos/<int:video_id>/thumbnail/", Thumbnail.as_view(), name="video-thumbnail"),
    path("videos/<int:video_id>/times/", Times.as_view(), name="video-times"),
    path("videos/<int:video_id>/original/", Original.as_view(), name="video-original"),
]
