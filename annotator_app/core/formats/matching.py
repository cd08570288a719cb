"""Which of a project's videos a file is about."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Generic, TypeVar

from annotator_app.core.errors import InputError
from annotator_app.core.formats.found import FoundVideo
from annotator_app.core.formats.media import safe_stem

Row = TypeVar("Row", bound=Any)  # Anything with a `name` and a `code`.


class UnknownVideosError(InputError):
    """`details` lists the first of the names, and says how many videos the files are about."""

    code = "unknown_videos"

    @classmethod
    def about(cls, missing: list[FoundVideo], total: int) -> "UnknownVideosError":
        names = [video.name for video in missing]
        more = f", nor {len(names) - 1:,} more that the files name" if names[1:] else ""
        advice = "say which video this is" if total == 1 else "choose to skip missing videos"
        return cls(
            f"{missing[0].place}: the project has no video called “{names[0]}”{more}. "
            f"Add the videos first, or {advice}.",
            {"missing": names[:100], "videos_in_files": total},
        )


class Catalogue(Generic[Row]):
    """Videos by every name that a file may know them by. An exact name wins over a loose one."""

    def __init__(self, videos: Iterable[Row]) -> None:
        self.exact: dict[str, list[Row]] = defaultdict(list)
        self.videos = list(videos)
        for video in self.videos:
            self.exact[video.name].append(video)

    @cached_property
    def loose(self) -> dict[str, list[Row]]:
        found = defaultdict(list)
        for video in self.videos:
            stem = safe_stem(video.name)
            for name in {_plain(n) for n in (video.name, stem, f"{stem}_{video.code}")}:
                found[name].append(video)
        return found

    @cached_property
    def codes(self) -> dict[str, Row]:
        return {video.code: video for video in self.videos}

    def find(self, names: list[str]) -> Row | None:
        shared = ""
        for name in names:
            videos = self.exact.get(name) or self.loose.get(_plain(name), [])
            if len(videos) == 1:
                return videos[0]
            shared = shared or (name if videos else "")
        if video := next((self.codes[name] for name in names if name in self.codes), None):
            return video
        if shared:
            raise InputError(
                f"Several videos are called “{shared}”. Rename one, or choose it by #ID."
            )
        return None


def _plain(name: str) -> str:
    """Letter case and the way in which a system stores accents make no difference."""
    return unicodedata.normalize("NFC", name).casefold()


def only(videos: list[FoundVideo], name: str) -> FoundVideo:
    """The one video in the files, or else the one of this name."""
    named = [v for v in videos if len(videos) == 1 or _plain(name) in map(_plain, v.names)]
    if len(named) != 1:
        shown = ", ".join(str(video.place) for video in (named or videos)[:3])
        raise InputError(
            f"The files hold {len(videos):,} videos ({shown}), and not exactly one of them is "
            f"called “{name}”. Import one at a time, or choose no video."
        )
    return named[0]
