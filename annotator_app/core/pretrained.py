"""Pretrained models: whether they can run here, where their files are, and on which device.

torch and transformers belong to the optional `models` extra. Importing this module loads neither.
"""

import io
import os
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from annotator_app.core.errors import ConflictError, InputError

Progress = Callable[[int, int], object]  # bytes done, bytes in all

OUTLINER = "facebook/sam2.1-hiera-tiny"
ZERO_SHOT = "microsoft/xclip-base-patch32"
BACKBONE = "microsoft/resnet-18"
# What `praxino models` downloads when it is given no name, and what each is for.
MODELS = {
    OUTLINER: "click-to-outline and the tracker",
    ZERO_SHOT: "naming minimal videos",
    BACKBONE: "the networks trained on minimal videos",
}
INSTALL_HINT = (
    "This needs the optional models extra (torch and transformers). "
    "On the server, run script/install-models, then start Praxino again."
)
# Settings, vocabularies and safetensors. Pickled weights can run code, so they are never fetched.
_FILES = ["*.json", "*.txt", "*.safetensors"]

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # The hub's client reads it on import.


def extra_installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))


def require_extra() -> None:
    if not extra_installed():
        raise ConflictError(INSTALL_HINT)


def models_folder() -> Path:
    """PRAXINO_MODELS, or else the user's cache. A model lives in <folder>/<publisher>/<name>."""
    return Path(os.environ.get("PRAXINO_MODELS") or user_cache_path("praxino") / "models")


def is_downloaded(name: str) -> bool:
    return (models_folder() / name / "config.json").is_file()


def is_ready(name: str) -> bool:
    """Whether a model can run now, with nothing to install or download."""
    return extra_installed() and is_downloaded(name)


def fetch(name: str, progress: Progress | None = None) -> Path:
    """The model's folder. It is downloaded first unless it is there; then no request is made."""
    folder = models_folder() / name
    if is_downloaded(name):
        return folder
    require_extra()
    import httpx
    from huggingface_hub.utils import validate_repo_id

    try:
        validate_repo_id(name)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not is_downloaded(name):
                _download(name, folder, progress)
    except (OSError, ValueError, httpx.HTTPError) as error:
        raise InputError(
            f"Could not download {name}: {str(error).splitlines()[0]} "
            f"With no network, copy the model's files into {folder}."
        ) from error
    return folder


def _download(name: str, folder: Path, progress: Progress | None) -> None:
    """The folder gets its name once it is whole, so a broken download is never loaded."""
    from huggingface_hub import snapshot_download
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **{**options, "file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            if progress and self.unit == "B" and self.total:
                progress(int(self.n), int(self.total))

    partial = Path(f"{folder}.partial")
    snapshot_download(name, allow_patterns=_FILES, local_dir=partial, tqdm_class=Bar)
    if not (partial / "config.json").is_file() or not any(partial.glob("*.safetensors")):
        raise ValueError("it has no config.json with safetensors weights.")
    partial.rename(folder)


def device() -> str:
    """The GPU when there is one."""
    import torch

    accelerator = torch.accelerator.current_accelerator()
    return accelerator.type if accelerator and torch.accelerator.is_available() else "cpu"


def load(class_name: str, name: str, progress: Progress | None = None, **options: Any) -> Any:
    """A model by its class in transformers, on `device()`, ready for inference."""
    require_extra()
    folder = fetch(name, progress)
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model = getattr(transformers, class_name).from_pretrained(
        folder, local_files_only=True, use_safetensors=True, **options
    )
    return model.to(device()).eval()
