"""The demo's clips: who crosses the park in each, and the outlines that follow from that."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import pi, sin

import cv2
import numpy as np

from annotator_app.core import geometry
from annotator_app.core.demo.drawing import Colour, Patch, oval, paint
from annotator_app.core.demo.figures import FIGURES
from annotator_app.core.demo.park import draw_park
from annotator_app.core.labels import ActionSpan, Labelling, Outline, Track, frames_to_label
from annotator_app.core.video import Picture

WIDTH, HEIGHT = 568, 320
PAN = 0.5  # Pixels a frame.
PAINTS: list[Colour] = [(214, 62, 56), (44, 112, 200), (236, 128, 40), (142, 78, 176)]
FURS: list[Colour] = [(176, 116, 60), (140, 88, 52), (196, 142, 70)]


@dataclass(frozen=True)
class Part:
    """How a pair is played: its height and its speed in pixels, and the frames a stride takes."""

    actor: str
    action: str
    height: float
    speed: float
    stride: float


PARTS = [
    Part("adult", "walking", 170, 4.6, 26),
    Part("car", "running", 92, 6, 22),
    Part("dog", "running", 86, 7, 13),
    Part("bird", "flying", 84, 6, 14),
    Part("ball", "rolling", 70, 6, 36),
    Part("adult", "jumping", 160, 1, 22),
    Part("ball", "jumping", 66, 5, 20),
]
WALKER, CAR, DOG, BIRD, ROLLING_BALL, _, BOUNCING_BALL = PARTS


@dataclass(frozen=True)
class Player:
    """A part in one clip. It is at `middle`, on its feet, halfway through."""

    part: Part
    colour: Colour
    scale: float
    direction: int
    middle: tuple[float, float]
    phase: float

    def patches(self, time: float) -> list[Patch]:
        part, phase = self.part, self.phase + 2 * pi * time / self.part.stride
        size = part.height * self.scale * np.array([self.direction, 1])
        patches = FIGURES[part.actor](part.action, self.colour, phase)
        return [Patch(points * size + self.feet(time), colour) for points, colour in patches]

    def feet(self, time: float) -> tuple[float, float]:
        drift = 14 * sin(time / 9 + self.phase) if self.part is BIRD else 0
        travelled = self.direction * self.part.speed * self.scale * time
        return self.middle[0] + travelled, self.middle[1] + drift


@dataclass(frozen=True)
class DemoClip:
    """The first part is the clip's subject; the others are smaller and further away."""

    name: str
    seed: int
    parts: tuple[Part, ...]
    split: str = ""  # "train", "test", or empty for a clip that is left to annotate.
    frame_count: int = 48
    fps: int = 24

    def pictures(self) -> Iterator[Picture]:
        pan = int(PAN * self.frame_count)
        park = draw_park(WIDTH + pan, HEIGHT, np.random.default_rng(self.seed), CAR in self.parts)
        players = self._players()
        for frame in range(self.frame_count):
            picture = _pan(park, frame * PAN)
            time = frame - self.frame_count / 2
            for player in players:
                if player.part is not BIRD:
                    _cast_shadow(picture, player, time)
                paint(picture, player.patches(time))
            yield picture

    def labelling(self) -> Labelling:
        """An outline on every frame, traced from the very shapes that were painted."""
        tracks = []
        for number, player in enumerate(self._players(), 1):
            action = ActionSpan(0, self.frame_count - 1, player.part.action)
            outlines = [
                Outline(frame, parts, source="model")
                for frame in range(self.frame_count)
                if (parts := _silhouette(player.patches(frame - self.frame_count / 2)))
            ]
            tracks.append(Track(number, player.part.actor, [action], outlines))
        return Labelling(tracks, frames_to_label(self.frame_count))

    def _players(self) -> list[Player]:
        """Back to front."""
        chance = np.random.default_rng(self.seed)
        direction, players = int(chance.choice([-1, 1])), []
        for rank, part in enumerate(self.parts):
            colours = FURS if part is DOG else PAINTS
            x = WIDTH * (0.5 + 0.2 * (rank % 2 * 2 - 1) * bool(rank) + chance.uniform(-0.06, 0.06))
            y = chance.uniform(110, 140) - 30 * bool(rank) if part is BIRD else 292 - 18 * rank
            scale = chance.uniform(0.92, 1.08) * (0.68 if rank else 1)
            colour = colours[(self.seed + rank) % len(colours)]
            players.append(Player(part, colour, scale, direction, (x, y), chance.uniform(0, 7)))
        return players[::-1]


def demo_clips() -> list[DemoClip]:
    """Each pair leads two training clips and one test clip; three more are left to annotate."""
    clips: list[DemoClip] = []
    for take, split in enumerate(["train", "train", "test"]):
        for number, part in enumerate(PARTS):
            small = [ROLLING_BALL, BIRD, BOUNCING_BALL] if part.actor == "bird" else [BIRD]
            extras = [DOG, BIRD, ROLLING_BALL] if part.actor in ("adult", "car") else small
            name = f"generated-{part.actor}-{part.action}-{take + 1}"
            cast = part, extras[(take + number) % len(extras)]
            clips.append(DemoClip(name, len(clips), cast, split))
    return [
        *clips,
        DemoClip("generated-road", 31, (CAR, BIRD), frame_count=60),
        DemoClip("generated-fetch", 32, (DOG, BOUNCING_BALL), frame_count=60),
        DemoClip("generated-park", 33, (WALKER, DOG, BIRD), frame_count=96),
    ]


def _pan(park: Picture, offset: float) -> Picture:
    return cv2.getRectSubPix(park, (WIDTH, HEIGHT), (offset + (WIDTH - 1) / 2, (HEIGHT - 1) / 2))


def _cast_shadow(picture: Picture, player: Player, time: float) -> None:
    x, y = player.feet(time)
    spread = np.ptp(np.concatenate([points[:, 0] for points, _ in player.patches(0)])) / 2
    strip = picture[int(y) - 8 : int(y) + 8]
    cover = np.zeros(strip.shape[:2], np.uint8)
    paint(cover, [oval((x, 8), (spread, 4), (60,))])
    strip[:] = strip * (1 - cover[..., None] / np.float32(255))


def _silhouette(patches: list[Patch]) -> geometry.Parts:
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    paint(mask, [Patch(points, (1,)) for points, _ in patches], smooth=False)
    return geometry.trace(mask > 0, tolerance=1)
