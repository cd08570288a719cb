"""Inputs past the real limits of docs/limits.md are refused by name, in little memory and time."""

import io
import json
import os
import re
import struct
import subprocess
import sys
import zipfile
import zlib

import av
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator_app.api.wire import MAX_JSON_BYTES
from annotator_app.core.labels.checks import MAX_VERTICES
from annotator_app.core.labels.wire import MAX_TRACKS
from annotator_app.core.video.limits import MAX_FILE_BYTES
from tests.support.clips import clip_bytes
from tests.support.formats import save, zipped


def png_claiming(side):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    head = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    rows = chunk(b"IDAT", zlib.compress(bytes(10 * side)))
    return b"\x89PNG\r\n\x1a\n" + head + rows + chunk(b"IEND", b"")


def zip_claiming(name, size):
    """Its directory says that its one member unpacks to this size."""
    data = bytearray(zipped({name: bytes(10**6)}))
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, size)
    return bytes(data)


def clip_claiming(frames):
    """Its index lists this many samples of one byte."""
    room = struct.pack(">I4s", frames + 8, b"free") + bytes(frames)
    data = bytearray(clip_bytes(1).replace(b"edts", b"free") + room)
    struct.pack_into(">I", data, data.rindex(b"stsz") + 8, 1)
    for box, offset in ((b"stts", 12), (b"stsc", 16), (b"stsz", 12)):
        struct.pack_into(">I", data, data.rindex(box) + offset, frames)
    return bytes(data)


def movie_of(picture, size):
    """Its container states this size, whatever its PNG pictures hold."""
    with av.open(out := io.BytesIO(), "w", "mov") as movie:
        stream = movie.add_stream("png", width=size[0], height=size[1], pix_fmt="gray")
        for number in range(2):
            packet = av.Packet(picture)
            packet.stream, packet.pts, packet.dts, packet.is_keyframe = stream, number, number, True
            movie.mux(packet)
    return out.getvalue()


def oversized():
    """{reader/file: (content, what the refusal says)}"""
    nested = zipped({"gt.txt": "1,1,1,1,5,5"})
    for _ in range(3):
        nested = zipped({"inner.zip": nested})
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    ring = [[n % 100, n // 100] for n in range(MAX_VERTICES + 1)]
    mask = {"size": [10**5, 10**5], "counts": [1, 10**10 - 1]}
    coco = {"images": [{"id": 1}], "categories": [{"id": 1, "name": "dog"}]}
    coco["annotations"] = [{"image_id": 1, "category_id": 1, "segmentation": mask}]
    names = [f"n{n}" for n in range(80)]
    pairs = [{"actor": actor, "action": action} for actor in names for action in names]
    outline = {"actor": "dog", "polygons": [{"frame": 0, "rings": [ring]}]}
    return {
        "video/wide.mov": (movie_of(png_claiming(6_000), (6_000, 6_000)), "6000 x 6000"),
        "video/wider.mov": (movie_of(png_claiming(16_000), (16_000, 16_000)), "pixels"),
        "video/lying.mov": (movie_of(png_claiming(16_000), (16, 16)), "pixels"),
        "video/long.mp4": (clip_claiming(2_000_001), "2,000,000 frames"),
        "video/large.mp4": (clip_bytes(1), "64 GB"),
        "video/pixels.zip": (zipped({"1.png": png_claiming(9_000)}), "pixels"),
        "video/more pixels.zip": (zipped({"1.png": png_claiming(60_000)}), "pixels"),
        "video/bomb.zip": (zip_claiming("1.png", 4 * 10**9), "limit"),
        "import/bomb.zip": (zip_claiming("gt.txt", 4 * 10**9), "200 times its size"),
        "import/nested.zip": (nested, "nested at most 3 deep"),
        "import/deep.xml": ("<annotations>" + "<a>" * 10**6, "nested at most 64 deep"),
        "import/laughs.xml": (
            f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><annotations>&e9;</annotations>',
            "entity",
        ),
        "import/deep.json": ('{"shapes": ' + "[" * 10**6 + "]" * 10**6 + "}", "depth"),
        "import/00000.png": (png_claiming(60_000), "pixels"),
        "import/mask.json": (json.dumps(coco), "pixels"),
        "labels/vertices": (json.dumps({"tracks": [outline]}), "20,000 vertices"),
        "labels/tracks": (
            json.dumps({"tracks": [{"actor": "dog"}] * (MAX_TRACKS + 1)}),
            "50,000 tracks",
        ),
        "labels/many tracks": (json.dumps({"tracks": [{"actor": ""}] * 500_000}), "50,000 tracks"),
        "blend/vertices": (json.dumps({"pairs": [{"start": [[ring]], "end": []}]}), "vertices"),
        "trace/mask": (json.dumps({"mask": mask}), "67,108,864 pixels"),
        "taxonomy/pairs": (
            json.dumps({"actors": names, "actions": names, "pairs": pairs}),
            "5,?000",
        ),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_each_refusal_is_clear_under_a_cap_on_memory_and_time(tmp_path):
    cases = oversized()
    save(tmp_path, {name: content for name, (content, _) in cases.items()})
    os.truncate(tmp_path / "video/large.mp4", MAX_FILE_BYTES + 1)  # Sparse: it takes no room.
    command = [sys.executable, "-m", "tests.support.capped", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    (tmp_path / "video/large.mp4").unlink()
    said = dict(map(json.loads, done.stdout.splitlines()))
    unclear = {
        name: said.get(name)
        for name, (_, words) in cases.items()
        if not re.search(words, said.get(name, "")) or said[name].startswith("crashed")
    }
    assert not unclear, f"{json.dumps(unclear, indent=1)}\n{done.stderr}"


def test_a_body_that_is_too_long_or_too_deep_is_refused(api):
    long = api.post("/api/v1/projects/", {"name": "a"}, CONTENT_LENGTH=str(MAX_JSON_BYTES + 1))
    assert "128 MB" in long.json()["error"]["message"]
    text = '{"name": ' + "[" * 2_000 + "]" * 2_000 + "}"
    deep = api.post("/api/v1/projects/", text, content_type="application/json")
    assert "depth" in deep.json()["error"]["message"]


@pytest.mark.parametrize("call", ["videos", "imports", "published"])
def test_no_archive_writes_outside_its_folder(call, api, project, run_jobs, tmp_path, settings):
    climb, link = "../" * 12, zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    for name in (
        f"{tmp_path}/escaped.png",
        f"{climb}{tmp_path}/escaped.zip",
        f"{climb}{tmp_path}/escaped.png".replace("/", "\\"),
        "../escaped.mp4",
        "link/escaped.png",
    ):
        with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
            archive.writestr(link, str(tmp_path))
            archive.writestr(name, clip_bytes(1))
            archive.writestr("gt.txt", "1,1,1,1,5,5")
        file = SimpleUploadedFile("a.zip", out.getvalue())
        api.post(f"/api/v1/projects/{project.pk}/{call}/", {"file": file}, "multipart")
        run_jobs()
    assert [*tmp_path.iterdir(), *settings.HOME.rglob("escaped*")] == []
