"""Click-to-outline with SAM 2.1: a slow encoding of each frame, then a quick answer to each click.

Needs the `models` extra. Only workers import this module.
"""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
import torch

from annotator_app.core import pretrained
from annotator_app.core.geometry import Mask

SIDE = 1024  # the model sees every frame stretched to this square
MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
SPREAD = np.array([0.229, 0.224, 0.225], np.float32) * 255
LEVELS = [(32, 256, 256), (64, 128, 128), (256, 64, 64)]  # the feature maps in an encoding

Click = tuple[float, float, bool]  # x, y, and whether the point is on the actor
Box = tuple[float, float, float, float]
WHOLE = 0.1  # how much a larger answer to one click is preferred: actors are whole things
BUMP = 0.06  # the width of a correction, as a share of the root of the area


class Outliner:
    def __init__(self) -> None:
        self.model = pretrained.load("Sam2Model", pretrained.OUTLINER, dtype=_precision())

    @torch.inference_mode()
    def encode(self, picture: np.ndarray) -> np.ndarray:
        """All that the model needs to know of a frame, as 8 MiB of half floats."""
        shrinks = min(picture.shape[:2]) > SIDE
        square = cv2.resize(
            picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
        )
        pixels = torch.from_numpy((square - MEAN) / SPREAD).permute(2, 0, 1)[None]
        levels = self.model.get_image_embeddings(pixels.to(self.model.device, self.model.dtype))
        return torch.cat([level.flatten() for level in levels]).half().cpu().numpy()

    def view(self, encoding: np.ndarray, width: int, height: int) -> "EncodedFrame":
        return EncodedFrame(self.model, encoding, width, height)


def _precision() -> torch.dtype:
    """bfloat16 halves the time to encode on a CPU that has it built in, and is slow on others."""
    native = torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if native and pretrained.device() == "cpu" else torch.float32


class EncodedFrame:
    """Answers prompts on one frame. An answer depends on the prompt alone."""

    def __init__(
        self, model: torch.nn.Module, encoding: np.ndarray, width: int, height: int
    ) -> None:
        self.model, self.size = model, (width, height)
        flat = torch.from_numpy(encoding).to(model.device, model.dtype)
        pieces = flat.split([int(np.prod(shape)) for shape in LEVELS])
        self.levels = [piece.view(1, *shape) for piece, shape in zip(pieces, LEVELS, strict=True)]
        self._logits = lru_cache(maxsize=32)(self._decode)

    def mask(self, clicks: Sequence[Click] = (), box: Box | None = None) -> Mask:
        """The actor's pixels. Every click is obeyed, even one that the model overrules."""
        logits = cv2.resize(self._logits(tuple(clicks), box), self.size)
        reach = max(BUMP * np.sqrt(np.count_nonzero(logits > 0)), 1.5)
        for click in clicks:
            _obey(logits, click, reach)
        return logits > 0

    @torch.inference_mode()
    def _decode(self, clicks: tuple[Click, ...], box: Box | None) -> np.ndarray:
        """The model refines its own answer to all but the last click, which is usually cached."""
        prompt = {}
        if clicks:
            prompt["input_points"] = self._points([click[:2] for click in clicks])[None, None]
            prompt["input_labels"] = torch.tensor([[[int(on) for *_, on in clicks]]])
        if box:
            prompt["input_boxes"] = self._points([box[:2], box[2:]]).view(1, 1, 4)
        if len(clicks) + bool(box) > 1:
            earlier = torch.from_numpy(self._logits(clicks[:-1], box).clip(-32, 32))
            prompt["input_masks"] = earlier[None, None].to(self.model.dtype)
        # One click may mean a sleeve, a coat or a person: the model then offers all three.
        answer = self.model(
            image_embeddings=self.levels,
            multimask_output=len(clicks) == 1 and not box,
            **{name: values.to(self.model.device) for name, values in prompt.items()},
        )
        options = answer.pred_masks[0, 0].float().cpu().numpy()
        scores = answer.iou_scores[0, 0].float().cpu().numpy()
        return options[np.argmax(scores + WHOLE * np.log1p((options > 0).sum(axis=(1, 2))))]

    def _points(self, points: Sequence[Sequence[float]]) -> torch.Tensor:
        """The model counts from the centre of its first pixel."""
        return torch.tensor(np.array(points) * SIDE / self.size - 0.5, dtype=torch.float32)


def _obey(logits: np.ndarray, click: Click, reach: float) -> None:
    """If a click is on the wrong side of the outline, push the outline past it with a bump."""
    x, y, on = click
    height, width = logits.shape
    sign = 1 if on else -1
    held = sign * logits[min(int(y), height - 1), min(int(x), width - 1)]
    if held <= 0:
        down, across = np.arange(height) + 0.5 - y, np.arange(width) + 0.5 - x
        bump = np.outer(*(np.exp(-0.5 * (axis / reach) ** 2) for axis in (down, across)))
        logits += sign * (1.5 - 1.2 * held) * bump
