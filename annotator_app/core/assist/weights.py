"""How much each piece of evidence counts, in log odds.

These are logistic regressions on the train clips: `python -m benchmarks.tracker_weights` prints
them. A cue and its average over a region overlap, so one of the two may be negative.
"""

SEED = {
    "bias": -1.98,
    "radius": 0.36,
    "colour region": 0.79,
    "foreign colour region": 0.23,
    "motion": -0.25,
    "motion region": 0.67,
    "change region": 1.25,
}
STEP = {
    "bias": -0.31,
    "carried": -0.9,
    "carried region": 1.5,
    "usual": 0.1,
    "flow fits": -2.33,
    "carried where flow fits": 2.79,
    "distance from mask": -0.3,
    "colour here": 0.08,
    "colour here region": -0.45,
    "colour": 0.13,
    "colour region": 0.79,
    "motion": -0.12,
    "motion region": 0.55,
    "change": 0.4,
    "change region": 0.25,
    "distance from box": -0.48,
    "scene known": -0.33,
}
