"""The names of the models that a run trains."""

from dataclasses import dataclass

FAMILIES = {
    "naive_bayes": "Naive Bayes",
    "joint": "Joint product space",
    "conditional": "Conditional",
    "bilayer": "Bilayer",
    "trilayer": "Trilayer",
}
SETTINGS = {"unary": "unary", "pairwise": "+ pairwise", "full": "+ label costs"}
COMPARISONS = {"robust_pn": "Robust P^N", "fully_connected": "Fully connected CRF"}
RECOGNISERS = {key: FAMILIES[key] for key in ("naive_bayes", "joint", "trilayer")}

ALL_BACKGROUND = "background"  # scored beside the models, to show what doing nothing earns


@dataclass(frozen=True)
class Model:
    family: str
    setting: str
    title: str


MODELS = {
    f"{family}.{setting}": Model(family, setting, f"{name}, {terms}")
    for family, name in FAMILIES.items()
    for setting, terms in SETTINGS.items()
} | {family: Model(family, "pairwise", name) for family, name in COMPARISONS.items()}

# A long video shows many actions, so video-level recognition says nothing of it (section 7.2).
LONG_MODELS = [key for key, model in MODELS.items() if model.setting != "full"]


def main_model(long: bool) -> str:
    """The model that is shown, exported and drafted from unless another is named."""
    return "trilayer.pairwise" if long else "trilayer.full"
