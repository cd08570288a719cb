"""Write an A2D release. Files count frames from 1: 00030.mat is frame 29."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from annotator_app.core.errors import InputError
from annotator_app.core.formats.a2d import matfile
from annotator_app.core.formats.fitting import resized
from annotator_app.core.formats.naming import folded, split_label
from annotator_app.core.formats.writing import Entry, Export, LabelledVideo
from annotator_app.core.geometry import Mask, rasterise
from annotator_app.core.labels import Outline
from annotator_app.core.spreadsheet import csv_chunks
from annotator_app.core.taxonomy import A2D, NONE, Pair, Taxonomy
from annotator_app.core.video import encode_png

HEIGHT = 320
MAX_FRAME = 99_999  # File names have five digits.
NAMES = "video_names.csv"


def write(export: Export) -> Iterator[Entry]:
    pairs = a2d_pairs(export.taxonomy, dict(export.mapping))
    rows, names = [], []
    for video in export.videos:
        frames, reasons = _usable_frames(video, export, pairs)
        areas: Counter[Pair] = Counter()
        written = len(frames) if export.dry_run else 0
        for frame in [] if export.dry_run else video.paced(frames):
            if instances := _instances(video, frame, export, pairs):
                yield from _frame_files(f"{video.code}/{frame + 1:05d}", instances)
                for pair, mask in instances:
                    areas[pair] += int(np.count_nonzero(mask))
                written += 1
            else:
                reasons.append(f"on frame {frame}, no outline covers a pixel")
        if not written:
            export.leave_out(video.name, _left_out_because(reasons))
            continue
        label = _main_label(video, export, pairs)
        export.notes.add("Videos in no split, listed as train", video.name, not video.split)
        export.written += 1
        if not export.dry_run:
            clip = video.footage.clip(_clip_width(video), HEIGHT, video.footage_progress)
            yield Entry(f"clips320H/{video.code}.mp4", clip, compress=False)
            rows.append(_row(video, label or areas.most_common(1)[0][0], written))
            names.append((video.code, video.name))
    yield Entry("videoset.csv", "".join(",".join(row) + "\n" for row in sorted(rows)).encode())
    yield Entry(NAMES, "".join(csv_chunks(["id", "name"], sorted(names))).encode())
    yield Entry("README", _readme().encode())


def _clip_width(video: LabelledVideo) -> int:
    return max(2 * (HEIGHT * video.width // (2 * video.height)), 10)


def a2d_pairs(taxonomy: Taxonomy, mapping: dict[str, str]) -> dict[Pair, Pair]:
    """A2D's pair for each of the project's that has one. `mapping` renames any kind of label."""
    known = {folded(name) for name in (*taxonomy.actors, *taxonomy.actions)}
    known |= {folded(pair.name) for pair in taxonomy.pairs}
    for label, target in mapping.items():
        actor, action = split_label(target, A2D) or (None, None)
        if folded(label) not in known:
            raise InputError(f"“{label}” is not a label in this project, so it cannot be mapped.")
        if not (A2D.pair(actor, action) if actor and action else actor or A2D.find_action(target)):
            raise InputError(f"“{target}” is not an actor, an action or a valid pair in A2D.")
    targets = {folded(label): target for label, target in mapping.items()}
    result = {}
    for pair in taxonomy.pairs:
        actor_text = targets.get(folded(pair.name)) or targets.get(folded(pair.actor), pair.actor)
        actor, action = split_label(actor_text, A2D) or ("", None)
        action = action or A2D.find_action(targets.get(folded(pair.action), pair.action))
        if mapped := A2D.pair(actor, action):
            result[pair] = mapped
    return result


def _usable_frames(
    video: LabelledVideo, export: Export, pairs: dict[Pair, Pair]
) -> tuple[list[int], list[str]]:
    """The labelled frames on which every actor has an A2D label, and why the others do not do."""
    frames, reasons = [], []
    for frame in video.labelling.labelled_frames:
        reason = video.labelling.gap_on(frame, export.taxonomy)
        kind = "an actor has no outline, no action or no valid pair"
        if not reason:
            seen = [instance.pair for instance in video.labelling.instances(frame, export.taxonomy)]
            if unmapped := [pair.name for pair in seen if pair not in pairs]:
                kind = reason = f"{unmapped[0]} is not mapped to an A2D pair"
            elif not seen:
                kind = reason = "there is no actor"
            elif frame >= MAX_FRAME:
                kind = reason = f"the number is over {MAX_FRAME:,}"
        if reason:
            reasons.append(f"on frame {frame}, {reason}")
            export.notes.add(
                f"Labelled frames left out because {kind}", f"{video.name}, frame {frame}"
            )
        else:
            frames.append(frame)
    return frames, reasons


def _left_out_because(reasons: list[str]) -> str:
    if reasons:
        return f"No labelled frame can be used: {reasons[0]}."
    return "No frame with an outline is marked complete."


def _instances(
    video: LabelledVideo, frame: int, export: Export, pairs: dict[Pair, Pair]
) -> list[tuple[Pair, Mask]]:
    seen = video.labelling.instances(frame, export.taxonomy)
    masks = [(pairs[instance.pair], _mask(instance.outline, video)) for instance in seen]
    kept = [(pair, mask) for pair, mask in masks if mask.any()]
    where = f"{video.name}, frame {frame}"
    export.notes.add("Outlines that cover no pixel at this size", where, len(masks) - len(kept))
    return kept


def _mask(outline: Outline, video: LabelledVideo) -> Mask:
    width = _clip_width(video)
    if outline.mask:
        return resized(outline.mask.decode(), width, HEIGHT)
    factor = np.array([width / video.width, HEIGHT / video.height])
    return rasterise([[ring * factor for ring in rings] for rings in outline.parts], width, HEIGHT)


def _frame_files(stem: str, instances: list[tuple[Pair, Mask]]) -> Iterator[Entry]:
    content, colours = matfile.encode(instances)
    yield Entry(f"Annotations/mat/{stem}.mat", content)
    yield Entry(f"Annotations/col/{stem}.png", encode_png(colours))


def _main_label(video: LabelledVideo, export: Export, pairs: dict[Pair, Pair]) -> Pair | None:
    """The video's primary pair, or else its largest that is not `none`."""
    rows = video.labelling.summary(video.frame_count)
    names = [video.primary or ("", ""), *((row.actor, row.action) for row in rows)]
    own = (export.taxonomy.pair(*pair) for pair in names)
    for pair in (pairs[pair] for pair in own if pair in pairs):
        if pair.action != NONE:
            return pair
    export.notes.add("Videos with no action but “none”, unfit for recognition", video.name)
    return None


def _row(video: LabelledVideo, label: Pair, frames: int) -> list[str]:
    start, end = video.start_time, video.start_time + video.frame_count / video.rate
    size = HEIGHT, _clip_width(video), video.frame_count
    fields = video.code, label.id, _clock(start), _clock(end), *size, frames, video.split == "test"
    return [field if isinstance(field, str) else str(int(field)) for field in fields]


def _clock(seconds: float) -> str:
    minutes, second = divmod(min(round(seconds), 100 * 3600 - 1), 60)
    return f"{minutes // 60:02d}:{minutes % 60:02d}:{second:02d}"


def _readme() -> str:
    """Some loaders take the label table from the end of this file."""
    rows = [f"{p.name} {p.id} 1 {' '.join(map(str, p.rgb))}\n" for p in A2D.pairs]
    return (
        "Exported by Praxino in the layout of the Actor-Action Dataset (A2D).\n"
        f"{NAMES} gives the name behind each video id.\n"
        "videoset.csv has no header. Its columns are: video id, label id, start, end, height,\n"
        "width, frames, labelled frames, and 0 for train or 1 for test.\n"
        "Annotations/mat/ID/00001.mat is the first frame, as MATLAB 7.3. Read it with h5py and\n"
        "transpose: reS_id has each pixel's label id, and reMask a mask for each entry of id.\n\n"
        "NAME ID Valid R G B\nnone 0 1 0 0 0\n" + "".join(rows)
    )
