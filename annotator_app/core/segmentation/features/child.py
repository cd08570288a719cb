"""Describe chunks in a child process. A third of that work holds the interpreter's lock.

Frames stream down a pipe one at a time. The child ends when the pipe closes, so it cannot outlive
a parent that is killed.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import IO, cast

import cv2
import numpy as np

from annotator_app.core.segmentation.features.describe import describe
from annotator_app.core.segmentation.features.sampling import Sampling

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Child:
    """For one thread's use."""

    def __init__(self) -> None:
        root = str(Path(__file__).parents[4])
        paths = os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD | {"PYTHONPATH": paths},
        )
        self._to = cast(IO[bytes], self._process.stdin)
        self._from = cast(IO[bytes], self._process.stdout)

    def describe(self, frames: Iterable[np.ndarray], sampling: Sampling) -> bytes:
        """As `describe(frames, sampling).to_bytes()`."""
        try:
            for message in chain([sampling], frames, [None]):
                pickle.dump(message, self._to, pickle.HIGHEST_PROTOCOL)
            self._to.flush()
            return pickle.load(self._from)
        except (BrokenPipeError, EOFError) as error:
            code = self._process.wait()
            raise RuntimeError(f"A process that finds features ended with code {code}.") from error

    def close(self) -> None:
        self._process.kill()
        with suppress(BrokenPipeError), self._process:
            pass


def _serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    def frames() -> Iterator[np.ndarray]:
        while (frame := pickle.load(requests)) is not None:
            yield frame

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    cv2.setNumThreads(1)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            sampling = pickle.load(requests)
            pickle.dump(describe(frames(), sampling).to_bytes(), answers)
            answers.flush()


if __name__ == "__main__":
    _serve(sys.stdin.buffer, sys.stdout.buffer)
