"""The actors. Each faces right and stands on (0, 0), about one unit tall, with y downwards.

A figure is a function of its action, its colour and a phase that grows by 2 pi each stride.
"""

from collections.abc import Callable
from math import cos, pi, sin

import numpy as np

from annotator_app.core.demo.drawing import (
    Colour,
    Patch,
    Point,
    heading,
    oval,
    polygon,
    shade,
    stroke,
)

SKIN, HAIR, DENIM = (226, 172, 132), (66, 44, 32), (48, 66, 104)
WHITE, BLACK, GLASS, AMBER = (246, 244, 238), (34, 34, 40), (186, 218, 232), (246, 178, 52)


def _limb(
    root: Point, swing: float, bend: float, length: float, width: float, *colours: Colour
) -> list[Patch]:
    """Two segments and a foot or hand. `swing` is forwards from hanging; `bend` folds it back."""
    joint = heading(pi / 2 - swing) * length + root
    tip = heading(pi / 2 - swing + bend) * length + joint
    toe = heading(bend - swing) * width * 1.2 + tip
    return [
        stroke(root, joint, (width, width * 0.8), colours[0]),
        stroke(joint, tip, (width * 0.8, width * 0.6), colours[1]),
        stroke(tip, toe, (width * 0.62, width * 0.5), colours[2]),
    ]


def adult(action: str, colour: Colour, phase: float) -> list[Patch]:
    lift = max(0.0, sin(phase)) if action == "jumping" else 0.0
    crouch = max(0.0, -sin(phase)) if action == "jumping" else 0.0
    hip = np.array([0, -0.49 - 0.3 * lift + 0.1 * crouch + 0.01 * abs(sin(phase))])
    neck = hip - (-0.02 - 0.08 * crouch, 0.3)
    head = neck - (-0.012, 0.125)
    x, y = head

    def side(offset: float, light: float) -> tuple[list[Patch], list[Patch]]:
        swing, bend = 0.42 * sin(phase + offset) + 0.1, 0.12 + 0.6 * max(0, cos(phase + offset))
        arm = 0.1 - swing
        if action == "jumping":
            swing, bend = 0.65 * crouch + 0.3 * lift * cos(offset), 1.3 * crouch + 0.4 * lift
            arm = 2.4 * lift - 0.8 * crouch + 0.2 * cos(offset)
        denim, shirt, skin = (shade(c, light) for c in (DENIM, colour, SKIN))
        return (
            _limb(hip, swing, bend, 0.235, 0.052, denim, denim, WHITE),
            _limb(neck, arm, -0.45, 0.155, 0.034, shirt, skin, skin),
        )

    (far_leg, far_arm), (near_leg, near_arm) = side(pi, 0.78), side(0, 1.08)
    return [
        *far_arm,
        *far_leg,
        *near_leg,
        stroke(neck, head, (0.026, 0.026), shade(SKIN, 0.9)),
        stroke(hip - (0, 0.04), neck - (0, -0.03), (0.068, 0.074), colour),
        oval((x - 0.01, y - 0.012), (0.064, 0.066), HAIR),
        oval((x + 0.012, y + 0.01), (0.05, 0.058), SKIN),
        oval((x + 0.036, y), 0.007, BLACK),
        *near_arm,
    ]


def dog(action: str, colour: Colour, phase: float) -> list[Patch]:
    rise = 0.05 * sin(phase)
    dark, chest, rump = shade(colour, 0.62), (0.3, -0.56 + rise), (-0.34, -0.56 - rise)
    x, y = 0.58, -0.84 + rise

    def leg(root: Point, offset: float, fur: Colour) -> list[Patch]:
        bend = 0.3 + 0.9 * max(0, cos(phase + offset))
        return _limb(root, 0.75 * sin(phase + offset) + 0.1, bend, 0.27, 0.075, fur, fur, WHITE)

    return [
        *leg(chest, 0.7, dark),
        *leg(rump, pi + 0.7, dark),
        stroke(rump, (-0.76, -0.84 + 0.08 * sin(2 * phase)), (0.07, 0.025), dark),
        stroke(rump, chest, (0.15, 0.19), colour),
        stroke(chest, (x, y), (0.15, 0.11), colour),
        *leg(chest, 0, colour),
        *leg(rump, pi, colour),
        stroke((x + 0.06, y + 0.03), (x + 0.25, y + 0.06), (0.08, 0.055), shade(colour, 1.25)),
        oval((x, y), (0.145, 0.13), colour),
        stroke((x - 0.04, y - 0.08), (x - 0.18, y + 0.04 - rise), (0.05, 0.06), dark),
        oval((x + 0.06, y - 0.03), 0.02, BLACK),
        oval((x + 0.285, y + 0.035), 0.03, BLACK),
    ]


def bird(action: str, colour: Colour, phase: float) -> list[Patch]:
    def wing(reach: float, back: float, feathers: Colour) -> Patch:
        xs = np.array([0.24, 0.27, 0.08, -0.3, -0.2, -0.3, -0.2, -0.26, -0.16])
        spread = np.array([0, 0.45, 0.8, 1, 0.75, 0.66, 0.48, 0.36, 0])
        return polygon(np.column_stack([xs + back * spread, -0.53 - reach * spread]), feathers)

    flap = 0.7 * sin(phase) + 0.1
    return [
        wing(flap * 0.9, 0.2, shade(colour, 0.55)),
        polygon([(-0.3, -0.56), (-0.86, -0.62), (-0.74, -0.5), (-0.84, -0.36), (-0.3, -0.42)],
                shade(colour, 0.7)),
        polygon([(0.54, -0.66), (0.76, -0.58), (0.54, -0.54)], AMBER),
        oval((0, -0.49), (0.44, 0.17), colour),
        oval((0.1, -0.42), (0.28, 0.09), WHITE),
        oval((0.42, -0.59), (0.16, 0.14), colour),
        oval((0.48, -0.62), 0.024, BLACK),
        wing(flap, 0, shade(colour, 0.78)),
    ]  # fmt: skip


def car(action: str, colour: Colour, phase: float) -> list[Patch]:
    back = [(-1.2, -0.2), (-1.23, -0.5), (-1.12, -0.62), (-0.9, -0.66), (-0.62, -0.97), (-0.4, -1)]
    front = [(0.1, -1), (0.28, -0.95), (0.62, -0.65), (1.08, -0.57), (1.22, -0.46), (1.24, -0.2)]
    patches = [
        polygon(back + front, colour),
        stroke((-1.19, -0.24), (1.2, -0.24), (0.06, 0.06), shade(colour, 0.65)),
        polygon([(-0.78, -0.66), (-0.56, -0.91), (-0.2, -0.93), (-0.2, -0.66)], GLASS),
        polygon([(-0.13, -0.66), (-0.13, -0.93), (0.22, -0.9), (0.5, -0.66)], GLASS),
        stroke((-0.08, -0.56), (0.05, -0.56), (0.016, 0.016), shade(colour, 0.55)),
        oval((1.13, -0.47), (0.075, 0.045), (255, 240, 180)),
        oval((-1.17, -0.5), (0.04, 0.06), AMBER),
    ]
    for hub in np.array([(-0.72, -0.23), (0.74, -0.23)]):
        patches += [oval(hub, 0.23, BLACK), oval(hub, 0.135, (190, 194, 200))]
        rims = hub + 0.11 * heading(phase + np.arange(3) * 2 * pi / 3)
        patches += [stroke(hub, rim, (0.015, 0.03), (90, 94, 104)) for rim in rims]
    return patches


def ball(action: str, colour: Colour, phase: float) -> list[Patch]:
    centre = np.array([0, -0.5 - (1.5 * abs(sin(phase / 2)) if action == "jumping" else 0)])
    spin = phase / 4 if action == "jumping" else phase
    patches = [oval(centre, 0.5, WHITE)]
    for third, panel in enumerate([colour, AMBER, shade(colour, 0.65)]):
        arc = heading(spin + third * 2 * pi / 3 + np.linspace(0, 1.25, 9))
        patches.append(polygon(np.vstack([centre, centre + 0.5 * arc]), panel))
    return [*patches, oval(centre, 0.09, WHITE)]


Figure = Callable[[str, Colour, float], list[Patch]]
FIGURES: dict[str, Figure] = {"adult": adult, "ball": ball, "bird": bird, "car": car, "dog": dog}
