"""Label Studio, as `label-studio start` runs it, on loopback and with its telemetry off."""

import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import httpx
from playwright.sync_api import Page

from benchmarks.editor import FPS
from benchmarks.peers.product import CLIP, Product, Track
from benchmarks.report import CACHE

RELEASE = "label-studio==1.23.2"
VENV = CACHE / "label-studio"
EMAIL, PASSWORD, TOKEN = "benchmark@example.org", secrets.token_hex(12), secrets.token_hex(20)
INTERFACE = """<View><Video name="video" value="$video" {}/>
<VideoRectangle name="box" toName="video"/>
<Labels name="actor" toName="video"><Label value="dog"/></Labels></View>"""


def install() -> None:
    if not (VENV / "bin" / "label-studio").exists():
        uv = shutil.which("uv", path=Path(sys.executable).parent) or "uv"
        subprocess.run(
            [uv, "venv", "--quiet", "--clear", "--python", sys.executable, VENV], check=True
        )
        options = ["--quiet", "--compile-bytecode", "--python", str(VENV)]
        subprocess.run([uv, "pip", "install", *options, RELEASE], check=True)


def as_annotation(tracks: list[Track]) -> dict[str, Any]:
    """Its own shape: frames from 1, and boxes in percent."""

    def key_frame(frame: int, xyxy: list[float]) -> dict[str, Any]:
        x1, y1, x2, y2 = (
            100 * v / size for v, size in zip(xyxy, (CLIP.width, CLIP.height) * 2, strict=True)
        )
        box = {"x": x1, "y": y1, "width": x2 - x1, "height": y2 - y1, "time": (frame + 1) / FPS}
        rounded = {name: round(value, 3) for name, value in box.items()}
        return {"frame": frame + 1, "enabled": True, "rotation": 0, **rounded}

    common = {"type": "videorectangle", "from_name": "box", "to_name": "video"}
    about = {"labels": ["dog"], "framesCount": CLIP.frames, "duration": CLIP.frames / FPS}
    return {
        "result": [
            common
            | {
                "id": f"t{n}",
                "value": about | {"sequence": [key_frame(**b) for b in track["boxes"]]},
            }
            for n, track in enumerate(tracks)
        ]
    }


class LabelStudio(Product):
    sign_in_path = "/user/login/"
    step_key = "Alt+ArrowRight"

    def command(self) -> tuple[list[str], dict[str, str]]:
        options = (
            f"--no-browser --enable-legacy-api-token --internal-host 127.0.0.1 --port {self.port}"
        )
        return [str(VENV / "bin" / "label-studio"), "start", *options.split()], {
            **dict.fromkeys(("HOME", "LABEL_STUDIO_BASE_DATA_DIR"), str(self.home)),
            **dict.fromkeys(("COLLECT_ANALYTICS", "LATEST_VERSION_CHECK"), "false"),
            **dict.fromkeys(("SENTRY_DSN", "FRONTEND_SENTRY_DSN"), ""),
            "FEATURE_FLAGS_OFFLINE": "true",
            "LABEL_STUDIO_USERNAME": EMAIL,
            "LABEL_STUDIO_PASSWORD": PASSWORD,
            "LABEL_STUDIO_USER_TOKEN": TOKEN,
            "PATH": os.defpath,
        }

    def token(self) -> str:
        return TOKEN

    def sign_in(self, page: Page) -> None:
        page.goto(self.sign_in_path)
        # By default its step key moves ten frames.
        page.evaluate("localStorage['labelStudio:settings'] = JSON.stringify({videoHopSize: 1})")
        page.locator("#email").fill(EMAIL)
        page.locator("#password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_url(lambda address: "login" not in address)

    def _project(self, api: httpx.Client, *, knows_rate: bool = True) -> int:
        config = INTERFACE.format(f'framerate="{FPS}"' if knows_rate else "")
        return int(
            api.post("/api/projects/", json={"title": "Peers", "label_config": config}).json()["id"]
        )

    def add_clip(self, api: httpx.Client, clip: Path, tracks: list[Track]) -> str:
        project = self._project(api, knows_rate=bool(tracks))
        api.post(f"/api/projects/{project}/import", files={"file": (clip.name, clip.read_bytes())})
        task = api.get(self.list_path(project, 1)).json()["tasks"][0]["id"]
        if tracks:
            api.post(f"/api/tasks/{task}/annotations/", json=as_annotation(tracks))
        return f"/projects/{project}/data?task={task}"

    def type_frame(self, page: Page, frame: int) -> None:
        counter = page.locator(".lsf-frames-control")
        counter.click()
        counter.locator("input").fill(str(frame + 1))

    def save_requests(self, api: httpx.Client, tracks: list[Track]) -> list[httpx.Request]:
        tasks = [{"data": {"video": f"/{n}.mp4"}} for n in range(len(tracks))]
        made = api.post(
            f"/api/projects/{self._project(api)}/import?return_task_ids=true", json=tasks
        )
        return [
            api.build_request(
                "POST", f"/api/tasks/{task}/annotations/", json=as_annotation([track])
            )
            for task, track in zip(made.json()["task_ids"], tracks, strict=True)
        ]

    def import_request(
        self, api: httpx.Client, tasks: bytes, count: int
    ) -> tuple[int, httpx.Request]:
        project, headers = self._project(api), {"Content-Type": "application/json"}
        path = f"/api/projects/{project}/import"
        return project, api.build_request("POST", path, content=tasks, headers=headers)

    def list_path(self, project: int, page: int) -> str:
        return f"/api/tasks/?project={project}&page_size=100&page={page}"

    def export_path(self, project: int) -> str:
        return f"/api/projects/{project}/export?exportType=JSON&interpolate_key_frames=true"
