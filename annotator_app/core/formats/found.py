"""What a reader finds: tracks in the file's own labels and pixels, with frames counted from 0."""

from dataclasses import dataclass, field

from annotator_app.core.formats.notes import Notes, plain
from annotator_app.core.formats.parsing import Place
from annotator_app.core.labels import Track

END = 2**30  # An action that lasts as long as the video, however long that is.
NO_LABEL = "object"  # Stands in where a file names no class; it is mapped like any other label.

Size = tuple[float, float]


@dataclass(eq=False, kw_only=True)
class FoundTrack(Track):
    """`actor` is the file's label, and `id` its number (0 if it has none)."""

    place: Place
    last_place: Place | None = None  # of its highest frame


@dataclass(eq=False)
class FoundVideo:
    names: list[str]  # what the video may be called, likeliest first
    place: Place
    tracks: list[FoundTrack] = field(default_factory=list)
    labelled_frames: list[int] = field(default_factory=list)
    size: Size | None = None
    frame_sizes: dict[int, Size] = field(default_factory=dict)  # where they differ from `size`
    in_percent: bool = False
    rate: float | None = None  # frames count at this rate, which may not be the video's
    stop: int | None = None  # the last frame that was looked at
    listed: list[int] = field(default_factory=list)  # the numbers in a list of pictures' names
    code: str = ""  # its id in A2D
    split: str = ""
    primary: tuple[str, str] | None = None
    model: str = ""  # set where the file itself says that a model wrote it

    @property
    def name(self) -> str:
        return self.names[0] if self.names else self.place.file.path.stem


@dataclass(eq=False)
class Found:
    predictions_wanted: bool = False
    videos: list[FoundVideo] = field(default_factory=list)
    skipped: Notes = field(default_factory=Notes)
    notes: Notes = field(default_factory=Notes)

    def add_video(self, place: Place, *names: str) -> FoundVideo:
        self.videos.append(FoundVideo(list(dict.fromkeys(filter(None, map(plain, names)))), place))
        return self.videos[-1]

    def skip_shape(self, kind: str, place: Place) -> None:
        self.skipped.add(f"“{kind[:40]}” shapes, which have no area or no equivalent here", place)
