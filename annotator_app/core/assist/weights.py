"""How much each piece of evidence counts, in log odds.

These are logistic regressions on the train clips: `python -m benchmarks.tracker_weights` prints
them. A cue and its average over a region overlap, so one of the two may be negative.
"""

SEED = {
    "bias": -1.99,
    "radius": 0.38,
    "colour region": 0.4,
    "foreign colour region": 0.58,
    "motion": -0.26,
    "motion region": 0.74,
    "change region": 1.26,
}
STEP = {
    "bias": -0.31,
    "carried": -1.27,
    "carried region": 1.69,
    "usual": -0.48,
    "flow fits": -2.15,
    "carried where flow fits": 2.09,
    "distance from mask": -0.29,
    "colour here": 0.07,
    "colour here region": -0.3,
    "colour": 0.14,
    "motion": -0.08,
    "motion region": 0.48,
    "change": 0.44,
    "change region": 0.19,
    "distance from box": -0.25,
    "scene known": -0.11,
    "colour by height": 0.66,
    "key mask": 0.66,
    "key mask where it fits": 1.79,
    "key fits": -0.78,
}
