"""The paper's three families, each a trainable head on a frozen ResNet-18. This loads torch."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from annotator_app.core import pretrained
from annotator_app.core.nets.catalogue import Scorer
from annotator_app.core.nets.clips import grey_square
from annotator_app.core.nets.zero_shot import MEAN, SPREAD

SIDE, FLOW_SIDE = 64, 32
CHANNELS, WIDTH, CELLS = 256, 32, 16  # The backbone gives 256 channels on 4 x 4 cells.
UPDATES, HALF_BATCH = 200, 24

Described = tuple[Tensor, Tensor]  # For each step: (256, 4, 4) features and (2, 32, 32) flow.


def _narrowing() -> nn.Module:
    """From (clips, steps, 256, 4, 4) features with their axes swapped, to 32 channels."""
    return nn.Sequential(nn.Dropout3d(0.2), nn.Conv3d(CHANNELS, WIDTH, 1), nn.ReLU())


class Convolutions3d(nn.Module):
    """Two 3 x 3 x 3 convolutions over time and space."""

    def __init__(self, steps: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _narrowing(),
            *(nn.Conv3d(WIDTH, WIDTH, 3, padding=1), nn.ReLU()),
            *(nn.Conv3d(WIDTH, WIDTH, 3, padding=1, stride=(1, 2, 2)), nn.ReLU()),
            *(nn.Flatten(), nn.Linear(WIDTH * steps * CELLS // 4, 1)),
        )

    def forward(self, features: Tensor, flow: Tensor) -> Tensor:
        return self.layers(features.transpose(1, 2))


class TwoStreams(nn.Module):
    """One stream judges each frame and one the stacked flow. Their mean is the answer."""

    def __init__(self, steps: int) -> None:
        super().__init__()
        self.narrow, self.frame = _narrowing(), nn.Linear(WIDTH * CELLS, 1)
        self.motion = nn.Sequential(
            *(nn.Conv2d(2 * steps, 16, 5, stride=2, padding=2), nn.ReLU()),
            *(nn.Conv2d(16, WIDTH, 3, stride=2, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Flatten(), nn.Dropout(0.2), nn.Linear(WIDTH * CELLS, 1)),
        )

    def forward(self, features: Tensor, flow: Tensor) -> Tensor:
        frames = self.narrow(features.transpose(1, 2)).transpose(1, 2).flatten(2)
        return (self.frame(frames).mean(dim=1) + self.motion(flow.flatten(1, 2))) / 2


class Recurrent(nn.Module):
    """An LSTM reads the frames' features in order, and answers after the last."""

    def __init__(self, steps: int) -> None:
        super().__init__()
        self.narrow, self.answer = _narrowing(), nn.Linear(2 * WIDTH, 1)
        self.memory = nn.LSTM(WIDTH * CELLS, 2 * WIDTH, batch_first=True)

    def forward(self, features: Tensor, flow: Tensor) -> Tensor:
        frames = self.narrow(features.transpose(1, 2)).transpose(1, 2).flatten(2)
        return self.answer(self.memory(frames)[0][:, -1])


HEADS: dict[str, type[nn.Module]] = {
    "conv3d": Convolutions3d,
    "two_stream": TwoStreams,
    "recurrent": Recurrent,
}


class Network:
    """A clip loops to fill `steps` frames, so a single frame is repeated and has no flow."""

    def __init__(self, family: str, steps: int, progress: pretrained.Progress | None) -> None:
        resnet = pretrained.load("ResNetModel", pretrained.BACKBONE, progress)
        self.backbone = nn.Sequential(resnet.embedder, *resnet.encoder.stages[:3])
        self.family, self.steps, self.device = family, steps, resnet.device

    @torch.no_grad()
    def describe(self, clips: Sequence[np.ndarray]) -> list[Described]:
        looped = [clip[np.arange(self.steps) % len(clip)] for clip in clips]
        grey = np.concatenate([grey_square(clip, SIDE) for clip in looped])
        pixels = torch.from_numpy((grey[..., None] / 255 - MEAN) / SPREAD).float()
        features = self.backbone(pixels.permute(0, 3, 1, 2).to(self.device)).half().cpu()
        return list(zip(features.split(self.steps), map(self._flow, looped), strict=True))

    def _flow(self, clip: np.ndarray) -> Tensor:
        """Farnebäck's flow from each frame to the next, and from the last round to the first."""
        if self.family != "two_stream":
            return torch.empty(0)
        frames = grey_square(clip, FLOW_SIDE)
        flows = [
            cv2.calcOpticalFlowFarneback(frame, following, None, 0.5, 1, 9, 3, 5, 1.1, 0)
            for frame, following in zip(frames, np.roll(frames, -1, axis=0), strict=True)
        ]
        return torch.from_numpy(np.array(flows).clip(-8, 8)).permute(0, 3, 1, 2).half()

    def fit(self, described: Sequence[Described], positive: np.ndarray, seed: int) -> Scorer:
        """Every batch is half positives and half negatives, and every negative is seen."""
        torch.manual_seed(seed)
        rng = np.random.default_rng(seed)
        head = HEADS[self.family](self.steps).to(self.device)
        optimiser = torch.optim.AdamW(head.parameters(), lr=2e-3, weight_decay=0.05)
        updates = max(UPDATES, int((~positive).sum()) // HALF_BATCH + 1)
        halves = [
            np.resize(rng.permutation(np.flatnonzero(kind)), (updates, HALF_BATCH))
            for kind in (positive, ~positive)
        ]
        wanted = torch.tensor([1.0, 0.0], device=self.device).repeat_interleave(HALF_BATCH)
        for numbers in np.hstack(halves):
            batch = [described[n] for n in numbers]
            loss = nn.functional.binary_cross_entropy_with_logits(self._ask(head, batch), wanted)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        head.eval()
        return lambda more: self._ask(head, more).detach().cpu().double().sigmoid().numpy()

    def _ask(self, head: nn.Module, batch: Sequence[Described]) -> Tensor:
        parts = (torch.stack(part).to(self.device).float() for part in zip(*batch, strict=True))
        return head(*parts)[:, 0]
