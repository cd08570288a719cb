"""Whole runs on generated clips."""

import io
import shutil
from dataclasses import replace

import numpy as np
import pytest

from annotator_app.core import metrics
from annotator_app.core.errors import InputError
from annotator_app.core.segmentation import pipeline, stores, tracks
from annotator_app.core.segmentation.dataset import Clip, Plan, Settings, label_facts, own_split
from annotator_app.core.segmentation.features import sampling
from annotator_app.core.segmentation.label_maps import LabelMaps
from annotator_app.core.segmentation.stores import FeatureCache, Folder
from annotator_app.core.segmentation.tables import tables
from annotator_app.core.taxonomy import A2D
from annotator_app.core.video import open_reader, probe
from tests.support import scenes

SETTINGS = Settings(long_frames=30)
ROLES = [
    *[("dog", "train", 18), ("ball", "train", 18)] * 2,
    *[(actor, "test", 18) for actor in ("dog", "ball", "cat")],
    *[("ball", "train", 36), ("dog", "test", 60)],
]


class Scenes:
    taxonomy = A2D

    def __init__(self):
        self.clips = []
        self.read = []
        for n, (actor, split, frames) in enumerate(ROLES):
            facts = label_facts(scenes.scene_labelling(actor, frames), A2D, frames)
            size = scenes.WIDTH, scenes.HEIGHT, frames
            name = f"{n}-{actor}"
            self.clips.append(Clip(n, name, name, *size, split, name, facts["pairs"][0], **facts))

    def reader(self, clip):
        self.read.append(clip.id)
        data = scenes.scene_bytes(ROLES[clip.id][0], clip.frame_count, clip.id)
        return open_reader(io.BytesIO(data), probe(io.BytesIO(data)))

    def labelling(self, clip):
        return scenes.scene_labelling(clip.pairs[0][0], clip.frame_count)


class Run:
    def __init__(self, folder):
        self.folder, self.source = folder, Scenes()
        self.plan = Plan(self.source.clips, SETTINGS)
        self.results = self.again("first", cores=2)

    def again(self, name, plan=None, **options):
        stores = Folder(self.folder / "features"), Folder(self.folder / name)
        return pipeline.run(plan or self.plan, self.source, *stores, **options)

    def maps(self, clip, model=""):
        cache = FeatureCache(Folder(self.folder / "features"), SETTINGS.sampling.key)
        long, output = self.plan.is_long(clip), Folder(self.folder / "first")
        return LabelMaps(clip, long, self.results.classes, cache, output, model)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """With small chunks and windows, so that 60 frames have several of each."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sampling, "CHUNK_FRAMES", 20)
        patch.setattr(stores, "WINDOW_CHUNKS", 2)
        yield Run(tmp_path_factory.mktemp("run"))


def test_every_model_learns_what_train_has_and_scores_zero_on_what_it_lacks(run):
    scores = tables(run.results)
    assert scores["untrained"]["pairs"] == ["cat-running"]
    *models, nothing = scores["segmentation"]["models"].values()
    assert len(models) == 17
    for model in models:
        accuracy = {name: row["accuracy"] for name, row in model["classes"].items()}
        assert accuracy.pop("cat-running") == 0
        assert min(accuracy.values()) > 80
    assert nothing["accuracy"]["pair"] == 25 and nothing["foreground_iou"] == 0
    for model in scores["recognition"]["models"].values():
        assert model["accuracy"] == {"actor": 66.6667, "action": 100, "pair": 66.6667}


def test_stored_confusions_are_those_of_the_label_maps_pixel_by_pixel(run):
    classes, model = run.results.classes, "naive_bayes.unary"
    for row, clip in enumerate(run.plan.test[:3]):
        labelling = run.source.labelling(clip)
        frames = labelling.labelled_frames
        ids = np.array([labelling.label_map(n, A2D, clip.width, clip.height) for n in frames])
        truth = (ids > 0) * classes.number(clip.primary)
        found = np.array(list(run.maps(clip, model).predictions(frames)))
        for task in ("actor", "action", "pair"):
            expected = metrics.tally(classes.confusion(task, truth, found))
            assert (run.results.tallies(model, task)[row] == expected).all()


def test_a_long_video_is_scored_by_its_tracks_across_windows(run):
    clip = run.plan.test[-1]
    assert len(stores.windows(clip, long=True)) == 2
    [track] = run.source.labelling(clip).tracks
    maps = list(run.maps(clip).pair_ids(range(60), A2D))
    coverage = metrics.track_coverage(maps, track.boxes_at(range(60)).xyxy, 77)
    assert run.results.coverages("trilayer.pairwise").tolist() == [coverage] == [1]
    last = run.source.labelling(clip).label_map(59, A2D, clip.width, clip.height)
    assert (maps[59] == last).mean() > 0.93
    scores = tables(run.results)["long_videos"]
    assert scores["validation_videos"] == 1
    assert scores["models"]["background"] == [0] * 11
    with pytest.raises(InputError, match="For this video"):
        run.maps(clip, "trilayer.full")


def test_a_stopped_run_resumes_to_the_same_result_on_any_number_of_cores(run):
    seen = []

    def stop_late(done, message):
        seen.append((done, message))
        if message == "Segmenting" and done > 0.95:
            raise KeyboardInterrupt

    shutil.rmtree(run.folder / "features" / "4-dog")
    run.source.read.clear()
    with pytest.raises(KeyboardInterrupt):
        run.again("second", cores=1, progress=stop_late)
    assert seen == sorted(seen, key=lambda report: round(report[0], 9))
    seen.clear()
    resumed = run.again("second", progress=lambda *report: seen.append(report))
    assert run.source.read == [4]  # the one video whose features were not cached
    assert not any("Tuning" in message for _, message in seen)
    np.testing.assert_equal(resumed.arrays, run.results.arrays)


def test_test_labels_change_nothing_that_is_learned(run):
    wrong = {"pairs": (("ball", "jumping"),), "primary": ("ball", "jumping")}
    clips = [replace(c, **wrong) if c.split == "test" else c for c in run.plan.clips]
    run.again("wrong", Plan(clips, SETTINGS))
    for clip in run.plan.test:
        name = stores.windows(clip, run.plan.is_long(clip))[0].name
        ours, theirs = (
            stores.load_arrays(Folder(run.folder / n), name) for n in ("first", "wrong")
        )
        np.testing.assert_equal(ours | {"counts": 0}, theirs | {"counts": 0})


def test_a_draft_follows_each_region_and_an_export_keeps_every_pixel():
    maps = np.zeros((2, 100, 100), int)
    maps[0, 10:30, 10:30] = maps[1, 10:30, 20:40] = 77
    maps[1, 10:14, 20:40] = 18  # a wrong patch on the dog
    maps[:, 70:90, 70:90] = 35
    maps[0, 50, 50] = 77  # a speck
    draft = tracks.as_draft(enumerate(maps), A2D.by_id, 2, long=False)
    found = [(t.actor, t.action_at(1), [key.area() for key in t.outlines]) for t in draft.tracks]
    assert found == [("dog", "running", [400, 400]), ("ball", "jumping", [400, 400])]
    assert draft.labelled_frames == []
    exact = tracks.as_masks(enumerate(maps), A2D.by_id, 2)
    assert all((exact.label_map(n, A2D, 100, 100) == maps[n]).all() for n in range(2))


def test_clips_of_one_source_share_a_fold_and_a_side():
    clips = [replace(c, group=str(c.id // 2), split="train") for c in Scenes().clips[:6]]
    folds = Plan(clips, SETTINGS).folds()
    assert folds[::2] == folds[1::2] and len(set(folds)) == 3
    sides = [clip.split for clip in own_split(clips, seed=0)]
    assert sides[::2] == sides[1::2] and sides.count("test") == 2


def test_a_video_with_an_unknown_action_is_left_out_of_the_ranking(run):
    labelling = scenes.scene_labelling("cat", 18)
    labelling.tracks[0].actions = []
    clips = [
        replace(c, **label_facts(labelling, A2D, 18)) if c.id == 6 else c for c in run.plan.clips
    ]
    shutil.copytree(run.folder / "first", run.folder / "partial")
    relevant, scores = run.again("partial", Plan(clips, SETTINGS)).multi_label("joint", "actor")
    assert relevant.any(axis=1).tolist() == np.isfinite(scores).all(axis=1).tolist() == [1, 1, 0]
