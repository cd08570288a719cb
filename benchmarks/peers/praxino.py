"""Praxino, as `praxino serve` runs it."""

import time
from pathlib import Path

import httpx
from playwright.sync_api import Page

from benchmarks.editor import clip_file
from benchmarks.harness import PRAXINO, Server
from benchmarks.peers.product import CLIP, Product, Track

# Label Studio's tasks need no file. Here, rows that share one file stand in for uploads.
COPY_VIDEO = """
from annotator_app.models.videos import Video
first = Video.objects.filter(project={project}).values().get()
rows = [Video(**first | dict(id=None, name=n, code=n)) for n in map(str, range(1, {count}))]
Video.objects.bulk_create(rows)
"""


class Praxino(Product):
    sign_in_path = "/sign-in/"
    step_key = "f"

    def command(self) -> tuple[list[str], dict[str, str]]:
        command = [*PRAXINO, "serve", "--no-browser", "--port", str(self.port)]
        return command, Server(self.home).environment

    def token(self) -> str:
        return Server(self.home).token

    def sign_in(self, page: Page) -> None:
        page.goto(Server(self.home).run("link").stdout.strip())

    def _project(self, api: httpx.Client, clip: Path, count: int) -> tuple[int, list[int]]:
        """A project, and its videos, which are called 0, 1 and so on."""
        project = api.post("/api/v1/projects/", json={"name": "Peers"}).json()["id"]
        base = f"/api/v1/projects/{project}"
        api.post(f"{base}/videos/", files={"file": ("0.mp4", clip.read_bytes())})
        while any(
            api.get(f"{base}/jobs/?status={s}").json()["count"] for s in ("pending", "running")
        ):
            time.sleep(0.2)
        Server(self.home).run("shell", "-c", COPY_VIDEO.format(project=project, count=count))
        return project, [
            video["id"] for video in api.get(f"{base}/videos/?page_size=1000").json()["results"]
        ]

    def add_clip(self, api: httpx.Client, clip: Path, tracks: list[Track]) -> str:
        _, [video] = self._project(api, clip, 1)
        api.post(f"/api/v1/videos/{video}/annotations/", json={"tracks": tracks})
        return f"/videos/{video}/edit/?frame=0"

    def type_frame(self, page: Page, frame: int) -> None:
        page.keyboard.type(f"`{frame}")

    def save_requests(self, api: httpx.Client, tracks: list[Track]) -> list[httpx.Request]:
        _, videos = self._project(api, clip_file(CLIP), len(tracks))
        return [
            api.build_request(
                "POST",
                f"/api/v1/videos/{video}/annotations/",
                json={"status": "submitted", "tracks": [track]},
            )
            for video, track in zip(videos, tracks, strict=True)
        ]

    def import_request(
        self, api: httpx.Client, tasks: bytes, count: int
    ) -> tuple[int, httpx.Request]:
        project, _ = self._project(api, clip_file(CLIP), count)
        path = f"/api/v1/projects/{project}/imports/"
        return project, api.build_request("POST", path, files={"file": ("tasks.json", tasks)})

    def list_path(self, project: int, page: int) -> str:
        return f"/api/v1/projects/{project}/videos/?page_size=100&page={page}"

    def export_path(self, project: int) -> str:
        return f"/api/v1/projects/{project}/export/labelstudio/?interpolate=true"
