"""X-CLIP, which names a video with any list of words. This loads torch."""

from typing import Any

import numpy as np
import torch
from PIL import Image, ImageOps

from annotator_app.core import pretrained
from annotator_app.core.nets.classes import in_words

STEPS, SIDE = 8, 224
MEAN, SPREAD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def pixels_of(frames: np.ndarray) -> torch.Tensor:
    """(frames, 3, 224, 224). Grey is repeated in the three channels."""
    squares = [ImageOps.fit(Image.fromarray(f).convert("RGB"), (SIDE, SIDE)) for f in frames]
    return torch.from_numpy((np.array(squares) / 255 - MEAN) / SPREAD).float().permute(0, 3, 1, 2)


def steps_of(count: int) -> np.ndarray:
    """Which frame fills each of the eight steps. A short clip loops, as it does for people."""
    if count < STEPS:
        return np.arange(STEPS) % count
    return ((np.arange(STEPS) + 0.5) * count / STEPS).astype(int)


class XClip:
    """The steps of `XCLIPModel.forward`, with the words and each repeated frame encoded once."""

    def __init__(self, progress: pretrained.Progress | None = None) -> None:
        self.model = pretrained.load("XCLIPModel", pretrained.ZERO_SHOT, progress)
        self._texts: dict[tuple[str, ...], torch.Tensor] = {}

    @torch.inference_mode()
    def __call__(self, clips: list[np.ndarray], classes: list[str]) -> np.ndarray:
        if (key := tuple(classes)) not in self._texts:
            words = self.model.text_model(**self.tokens(classes)).pooler_output
            self._texts[key] = self.model.text_projection(words)[None]
        logits = [self._logits(clip, self._texts[key]) for clip in clips]
        return torch.cat(logits).softmax(dim=1).cpu().numpy()

    def tokens(self, classes: list[str]) -> Any:
        from transformers import AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(pretrained.fetch(pretrained.ZERO_SHOT))
        names = [in_words(name) for name in classes]
        tokens = tokenizer(names, padding=True, truncation=True, max_length=77, return_tensors="pt")
        return tokens.to(self.model.device)

    def _logits(self, clip: np.ndarray, texts: torch.Tensor) -> torch.Tensor:
        model, steps = self.model, steps_of(len(clip))
        # The frame encoder knows nothing of order, so equal repeats of each frame change nothing.
        distinct = len(clip) if STEPS % len(clip) == 0 else STEPS
        for layer in model.vision_model.encoder.layers:
            layer.num_frames = distinct
        seen = model.vision_model(pixel_values=pixels_of(clip[steps[:distinct]]).to(model.device))
        frames = model.visual_projection(seen.pooler_output).repeat(STEPS // distinct, 1)
        video = model.mit(frames[None])[1]
        patches = model.prompts_visual_layernorm(seen.last_hidden_state[:, 1:])
        patches = (patches @ model.prompts_visual_projection).mean(dim=0, keepdim=True)
        prompted = texts + model.prompts_generator(texts, patches)
        return model.logit_scale.exp() * torch.cosine_similarity(video[:, None], prompted, dim=-1)
