"""The browser's model against the Python that exports use, on seeded random tracks."""

import random
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from annotator_app.core import geometry
from annotator_app.core.labels import edits, wire

VIDEO = SimpleNamespace(width=100, height=100, frame_count=30)
FRAMES = range(VIDEO.frame_count)
MASK = {"size": [100, 100], "counts": [505, 20, 9475]}

# Runs `body` with the model's modules in scope. `seen` is what a track shows on every frame.
SCRIPT = """async (data) => {
  const base = document.querySelector("link[rel=icon]").href;
  const load = (name) => import(new URL(`js/${name}.js`, base));
  const names = ["keys", "patch", "rebase", "spans", "track-edits", "blends"];
  const m = Object.assign({}, ...await Promise.all(names.map((name) => load(`model/${name}`))));
  const { api } = await load("lib/api");
  const asked = [];
  const ask = async (pairs) => (await api("POST", "/api/v1/geometry/blends/", { pairs })).pairs;
  const blends = new m.Blends(ask, () => asked.splice(0).forEach((resolve) => resolve()));
  const frames = [...Array(30).keys()];
  const seen = async (tracks) => {
    const shapes = tracks.map((track) => frames.map((n) => m.shapesAt(track, n, blends)));
    if (!shapes.flat(2).some((shape) => shape.waiting)) return shapes;
    await new Promise((resolve) => asked.push(resolve));
    return seen(tracks);
  };
  const read = (tracks) => m.readDoc({ tracks, labelled_frames: [] });
  BODY
}"""


@pytest.fixture
def run(page):
    page.goto("/account/")
    return lambda body, data: page.evaluate(SCRIPT.replace("BODY", body), data)


def random_track(rng, number=1):
    def ring():
        return [
            [rng.randint(0, 99) + step / 10, rng.randint(0, 99)]
            for step in range(rng.randint(3, 6))
        ]

    def keys(shape):
        frames = sorted(rng.sample(FRAMES, rng.randint(1, 5)))
        flags = [{"outside": rng.random() < 0.25, "occluded": rng.random() < 0.3} for _ in frames]
        return [{"frame": n, **flag, **shape(flag)} for n, flag in zip(frames, flags, strict=True)]

    def outline(flags):
        choices = [
            {"rings": [ring()]},
            {"rings": [ring(), ring()]},
            {"parts": [[ring()], [ring()]]},
        ]
        return rng.choice([*choices, {"mask": MASK}, *[{}] * 3 * flags["outside"]])

    def box(flags):
        x, y = rng.randint(0, 50), rng.randint(0, 50)
        return {"xyxy": [x, y, x + rng.randint(5, 50), y + rng.randint(5, 50)]}

    cuts = sorted(rng.sample(FRAMES, 3))
    actions = zip(pairwise(cuts), ("running", "eating"), strict=True)
    spans = [{"start": start, "end": end - 1, "action": name} for (start, end), name in actions]
    return {
        "id": number,
        "actor": "dog",
        "actions": spans,
        "boxes": keys(box),
        "polygons": keys(outline),
    }


def random_tracks(seed, count):
    rng = random.Random(seed)
    return [random_track(rng, number + 1) for number in range(count)]


def in_view(track, frame):
    """The kinds of shape on a frame, the box, and the action: what a range edit must keep."""
    boxes = track.boxes.at(frame)
    return (
        bool(track.outline_at(frame)),
        len(boxes),
        boxes.occluded.tolist(),
        track.action_at(frame),
    )


def test_the_screen_shows_what_exports_hold(run):
    rows = random_tracks(1, 30)
    for row, frames in zip(rows, run("return seen(read(data).tracks);", rows), strict=True):
        track = wire.read_track(row)
        for frame, shapes in enumerate(frames):
            shown = {shape["kind"]: shape for shape in shapes}
            boxes, outline = track.boxes.at(frame), track.outline_at(frame)
            assert ("boxes" in shown, "polygons" in shown) == (len(boxes) == 1, bool(outline))
            if len(boxes):
                assert shown["boxes"]["xyxy"] == pytest.approx(boxes.xyxy[0], abs=1e-6)
                assert shown["boxes"]["occluded"] == boxes.occluded[0]
            if outline and outline.parts:
                drawn = wire.read_parts(shown["polygons"]["parts"])
                points = [
                    np.concatenate([r for part in parts for r in part])
                    for parts in (drawn, outline.parts)
                ]
                np.testing.assert_allclose(*points, atol=1e-6)


def test_clearing_a_stretch_leaves_every_other_frame(run):
    rng = random.Random(2)
    rows = random_tracks(2, 60)
    stretches = [sorted(rng.choices(FRAMES, k=2)) for _ in rows]
    body = """const { tracks } = read(data.rows);
      await seen(tracks);
      return tracks.map((track, at) => m.clear(track, data.stretches[at], 29, blends));"""
    results = run(body, {"rows": rows, "stretches": stretches})
    for row, (start, end), result in zip(rows, stretches, results, strict=True):
        before, after = wire.read_track(row), wire.read_track(result)
        edits.check_track(after, VIDEO)
        for frame in FRAMES:
            if start <= frame <= end:
                assert in_view(after, frame) == (False, 0, [], None)
            else:
                assert in_view(after, frame) == in_view(before, frame)
                np.testing.assert_allclose(
                    after.boxes.at(frame).xyxy, before.boxes.at(frame).xyxy, atol=0.01
                )


def test_merging_undoes_a_split(run):
    rows = [row | {"polygons": []} for row in random_tracks(3, 40)]
    rows = [row for row in rows if len(wire.read_track(row).boxes.at([14, 15])) == 2]
    body = "return read(data).tracks.map((t) => m.merge(...m.split(t, 15, 99, 29, blends), 29));"
    assert len(rows) > 10
    for row, result in zip(rows, run(body, rows), strict=True):
        before, after = wire.read_track(row), wire.read_track(result)
        assert after.stretches(30) == before.stretches(30)
        np.testing.assert_allclose(
            after.boxes.at(FRAMES).xyxy, before.boxes.at(FRAMES).xyxy, atol=0.01
        )


def test_the_server_makes_of_a_difference_what_the_browser_meant(run):
    before, after = random_tracks(4, 20)[:15], random_tracks(5, 20)[5:]
    ops = run("return m.diff(read(data[0]), read(data[1]));", [before, after])
    stored = {row["id"]: wire.read_track(row) for row in before}
    edit = edits.read_edit({"id": "a", "version": 0, "ops": ops})
    edited = stored | edits.edited_tracks(edit, stored, VIDEO)
    found = [wire.write_track(track) for _, track in sorted(edited.items()) if track]
    assert found == [wire.write_track(wire.read_track(row)) for row in after]


def test_a_merge_of_two_tabs_loses_neither(run):
    """Every key frame, action and actor that either side set is in some track of the result."""
    rng = random.Random(6)

    def changed(base):
        rows = [dict(row) for row in base if rng.random() > 0.15]
        for row in rows:
            other = random_track(rng) | {"actor": rng.choice(["cat", "car"])}
            field = rng.choice(["actor", "actions", "boxes", "polygons"])
            keeps = field in ("boxes", "polygons") and rng.random() < 0.6
            kept = (
                [key for key in row[field] if key["frame"] != other[field][0]["frame"]]
                if keeps
                else None
            )
            row[field] = (
                sorted([*kept, other[field][0]], key=lambda key: key["frame"])
                if keeps
                else other[field]
            )
        return [*rows, random_track(rng, len(base) + 1)]

    def facts(rows):
        rows = [wire.write_track(wire.read_track(row)) for row in rows]
        whole = {repr(row[field]) for row in rows for field in ("actor", "actions")}
        return whole | {
            repr(key)
            for row in rows
            for key in row["boxes"] + row["polygons"]
            if not key["outside"]
        }

    cases = [
        (base, changed(base), changed(base)) for base in (random_tracks(n, 3) for n in range(40))
    ]
    body = """return data.flatMap((rows) => {
      const [base, ours, theirs] = rows.map(read);
      const change = m.changeBetween(base, ours);
      return [ours, undefined].map((whole) => m.rebase(theirs, change, whole).doc.tracks);
    });"""
    for position, merged in enumerate(run(body, cases)):
        base, ours, theirs = map(facts, cases[position // 2])
        assert (ours | theirs) - base <= facts(merged)


def test_overlapping_parts_and_crossings_are_hit_where_exports_fill_them(run):
    parts = [
        [[[5.2, 5], [35, 35.1], [35, 5], [5, 35.3]]],
        [[[20, 10.2], [38, 10], [38, 30], [20, 30]]],
    ]
    body = """const { contains } = await load("model/geometry");
      const axis = [...Array(40).keys()];
      return axis.map((y) => axis.map((x) => contains({ parts: data }, [x + 0.5, y + 0.5])));"""
    assert run(body, parts) == geometry.rasterise(wire.read_parts(parts), 40, 40).tolist()
