import numpy as np
import pytest

from annotator_app.core.reduction import belief


@pytest.mark.parametrize("size", [1, 96, 97, 301])
def test_inverting_by_halves_gives_the_inverse(size):
    factor = np.random.default_rng(size).normal(size=(size, size))
    covariance = 4 + factor @ factor.T / size + 0.25 * np.eye(size)
    assert belief._inverse(covariance) == pytest.approx(np.linalg.inv(covariance), abs=1e-10)
