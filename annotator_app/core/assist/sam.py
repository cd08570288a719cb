"""SAM 2.1's parts (Ravi et al., 2024), on pictures of any size up to its own.

The model was trained on squares of 1024 pixels, which take a CPU seconds each. A smaller picture is
given the positions that it would have in the middle of such a square, and costs only its share.

Needs the `models` extra. Only workers import this module.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from annotator_app.core import pretrained

SIDE = 1024
CELL = 16  # pixels to one cell of the coarsest feature map
MASK_CELL = 4  # pixels to one value of a mask
MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
SPREAD = np.array([0.229, 0.224, 0.225], np.float32) * 255
OFF, ON, TOP_LEFT, BOTTOM_RIGHT, NOWHERE = 0, 1, 2, 3, -1  # what a prompt's point stands for

Point = tuple[float, float, int]


class Features(NamedTuple):
    """Maps of a picture, each (1, channels, rows, columns), at 4, 8 and 16 pixels to a cell."""

    fine: torch.Tensor
    medium: torch.Tensor
    coarse: torch.Tensor


class Answer(NamedTuple):
    masks: np.ndarray  # (options, rows, columns) of log odds
    scores: np.ndarray  # the IoU that the model expects of each
    presence: float  # the chance that the object is in the picture at all


class Sam:
    @torch.inference_mode()
    def __init__(self) -> None:
        model = pretrained.load("Sam2VideoModel", pretrained.OUTLINER, dtype=_precision())
        self.model = model
        grid = torch.Size([1, 1, SIDE // CELL, SIDE // CELL]), model.device, torch.float32
        patches = model.vision_encoder.backbone._get_pos_embed((SIDE // MASK_CELL,) * 2)
        # Each part of the model has its own way of writing down a position.
        self._patch_places = patches.permute(0, 3, 1, 2)
        self._prompt_places = model.get_image_wide_positional_embeddings()
        self._feature_places = model.vision_encoder.neck.position_encoding(*grid).to(model.dtype)
        self._memory_places = model.memory_encoder.position_encoding(*grid).to(model.dtype)

    def tensor(self, values: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(values).to(self.model.device, self.model.dtype)

    @torch.inference_mode()
    def encode(self, picture: np.ndarray) -> Features:
        """The picture's sides are multiples of 32."""
        backbone, neck = self.model.vision_encoder.backbone, self.model.vision_encoder.neck
        pixels = self.tensor((picture - MEAN) / SPREAD).permute(2, 0, 1)[None]
        hidden = backbone.patch_embed(pixels)
        hidden = hidden + _middle(self._patch_places, hidden.shape[1:3]).permute(0, 2, 3, 1)
        stages = []
        for number, block in enumerate(backbone.blocks):
            hidden = block(hidden)
            if number in backbone.stage_ends:
                stages.append(hidden)
        (_, coarse, medium, fine), _ = neck(stages)
        decoder = self.model.mask_decoder
        return Features(decoder.conv_s0(fine), decoder.conv_s1(medium), coarse)

    @torch.inference_mode()
    def afresh(self, features: Features) -> Features:
        """The features of a picture on which the object is prompted, and not remembered."""
        nothing = self.model.no_memory_embedding.view(1, -1, 1, 1)
        return features._replace(coarse=features.coarse + nothing)

    @torch.inference_mode()
    def memorise(self, features: Features, chances: np.ndarray) -> torch.Tensor:
        """A memory of the object, from the chance that each pixel of a picture belongs to it."""
        config = self.model.config
        mask = chances * config.sigmoid_scale_for_mem_enc + config.sigmoid_bias_for_mem_enc
        memory, _ = self.model.memory_encoder(features.coarse, self.tensor(mask)[None, None])
        return _tokens(memory)

    @torch.inference_mode()
    def recall(self, features: Features, memories: Sequence[torch.Tensor]) -> Features:
        """Features in which the object stands out. The key frame's memory is first, then by age."""
        attention, shape = self.model.memory_attention, features.coarse.shape[2:]
        ages = self.model.memory_temporal_positional_encoding.roll(1, 0)[: len(memories)]
        cells = torch.cartesian_prod(*map(torch.arange, shape))
        attention.position_ids = cells.flip(1).to(self.model.device)
        recalled = attention(
            _tokens(features.coarse),
            torch.cat(list(memories)),
            _tokens(_middle(self._feature_places, shape)),
            (_tokens(_middle(self._memory_places, shape)) + ages).flatten(0, 1),
        )
        return features._replace(coarse=recalled.view(1, *shape, -1).permute(0, 3, 1, 2))

    @torch.inference_mode()
    def decode(
        self,
        features: Features,
        points: Sequence[Point] = ((0, 0, NOWHERE),),
        earlier: np.ndarray | None = None,
        several: bool = False,
    ) -> Answer:
        """One mask, or three if `several`, for points in the picture and an `earlier` answer."""
        encoder, shape = self.model.prompt_encoder, features.coarse.shape[2:]
        prompt = torch.tensor([[points]], dtype=torch.float32, device=self.model.device)
        corner = prompt.new_tensor([_margin(cells, SIDE // CELL) * CELL for cells in shape[::-1]])
        # The model counts from the centre of its first pixel.
        sparse, _ = encoder(prompt[..., :2] + corner - 0.5, prompt[..., 2].long(), None, None)
        dense = encoder.no_mask_embed.weight.view(1, -1, 1, 1)
        if earlier is not None:
            dense = encoder.mask_embed(self.tensor(earlier.clip(-32, 32))[None, None])
        masks, scores, _, presence = self.model.mask_decoder(
            image_embeddings=features.coarse,
            image_positional_embeddings=_middle(self._prompt_places, shape),
            sparse_prompt_embeddings=sparse,
            dense_prompt_embeddings=dense,
            multimask_output=several,
            high_resolution_features=features[:2],
        )
        masks, scores = (values[0, 0].float().cpu().numpy() for values in (masks, scores))
        return Answer(masks, scores, presence.float().sigmoid().item())


def corners(box: Sequence[float]) -> list[Point]:
    """A box as a prompt."""
    return [(box[0], box[1], TOP_LEFT), (box[2], box[3], BOTTOM_RIGHT)]


def _precision() -> torch.dtype:
    """bfloat16 halves the time to encode on a CPU that has it built in, and is slow on others."""
    native = torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if native and pretrained.device() == "cpu" else torch.float32


def _margin(cells: int, whole: int) -> int:
    """The cells before a picture in the middle of the square. Attention works in 32-pixel tiles."""
    tile = whole * 32 // SIDE
    return (whole - cells) // (2 * tile) * tile


def _middle(places: torch.Tensor, shape: Sequence[int]) -> torch.Tensor:
    top, left = (_margin(cells, places.shape[-1]) for cells in shape)
    return places[..., top : top + shape[0], left : left + shape[1]]


def _tokens(cells: torch.Tensor) -> torch.Tensor:
    """A map as the (cells, 1, channels) that attention takes."""
    return cells.flatten(2).permute(2, 0, 1)
