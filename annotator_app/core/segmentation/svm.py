"""Many linear SVMs on the same samples, trained at once so that each step is a matrix product."""

import numpy as np
from scipy.optimize import minimize

STEPS = 40
SHARPNESS = 3.0  # from a margin to log-odds
NEVER = -20  # the margin of a classifier that saw no positive


def balance(targets: np.ndarray) -> np.ndarray:
    """Sample weights under which each column's positives sum to 1/2, and so do its negatives."""
    weights = np.zeros(targets.shape, np.float32)
    for side in (targets > 0, targets < 0):
        weights += side * (0.5 / np.maximum(side.sum(axis=0), 1)).astype(np.float32)
    return weights


class LinearSvms:
    """min over w, b of  sum_i c_i max(0, 1 - y_i (w x_i + b))^2 + penalty |w|^2,  for each column.

    `targets` is (samples, columns): 1, -1, or 0 for a sample that the column ignores. The c_i
    come from `balance`. L-BFGS runs on whitened features, where it needs few steps.
    """

    def __init__(self, features: np.ndarray, targets: np.ndarray) -> None:
        self._targets, self._weights = targets.astype(np.float32), balance(targets)
        overall = self._weights.sum(axis=1) / self._weights.sum()
        self._mean = overall @ features
        centred = features - self._mean
        variances, self._axes = np.linalg.eigh((centred.T * overall) @ centred)
        self._variances = np.append(np.maximum(variances, 0), 1)[:, None]
        self._samples = np.column_stack([centred @ self._axes, np.ones(len(centred), np.float32)])

    def fit(self, penalty: float | np.ndarray) -> np.ndarray:
        """A (features + 1, columns) array of weights, with the biases last."""
        penalties = np.ones((len(self._variances), self._targets.shape[1])) * penalty
        penalties[-1] = 0
        scale = (self._variances + penalties) ** -0.5

        def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
            w = flat.reshape(scale.shape) * scale
            slack = np.maximum(1 - self._targets * (self._samples @ w.astype(np.float32)), 0)
            weighted = self._weights * slack
            loss = np.sum(weighted * slack, dtype=float) + np.sum(penalties * w * w)
            gradient = penalties * w - self._samples.T @ (weighted * self._targets)
            return loss, (2 * gradient * scale).ravel()

        options = {"maxiter": STEPS, "maxcor": 5, "ftol": 1e-4}
        found = minimize(
            objective, np.zeros(scale.size), jac=True, method="L-BFGS-B", options=options
        )
        rotated = found.x.reshape(scale.shape) * scale
        w = self._axes @ rotated[:-1]
        weights = np.vstack([w, rotated[-1] - self._mean @ w]).astype(np.float32)
        untaught = ~(self._targets > 0).any(axis=0)
        weights[:-1, untaught], weights[-1, untaught] = 0, NEVER
        return weights


def margins(weights: np.ndarray, features: np.ndarray) -> np.ndarray:
    return features @ weights[:-1] + weights[-1]
