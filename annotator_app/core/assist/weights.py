"""How much each piece of evidence counts, in log odds.

These are logistic regressions on the train clips: `python -m benchmarks.tracker_weights` prints
them. A cue and its average over a region overlap, so one of the two may be negative.
"""

SEED = {
    "bias": -2.02,
    "radius": 0.43,
    "colour region": 0.44,
    "foreign colour region": 0.54,
    "motion": -0.26,
    "motion region": 0.75,
    "change region": 1.27,
}
STEP = {
    "bias": -0.12,
    "carried": -1.22,
    "carried region": 1.82,
    "usual": -0.02,
    "flow fits": -2.18,
    "carried where flow fits": 2.52,
    "distance from mask": -0.29,
    "colour here": 0.1,
    "colour here region": -0.42,
    "colour": 0.11,
    "colour region": 0.85,
    "motion": -0.16,
    "motion region": 0.59,
    "change": 0.38,
    "change region": 0.31,
    "distance from box": -0.23,
    "scene known": -0.34,
}
