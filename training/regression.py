"""Softmax regression, for examples whose label may be known only to be one of several."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax


class Layer(NamedTuple):
    weight: np.ndarray
    bias: np.ndarray

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self.weight.T + self.bias


def regress(inputs: np.ndarray, right: np.ndarray, importance: np.ndarray, penalty: float) -> Layer:
    """`right` marks each example's right labels. The penalty is on inputs that are scaled to a deviation of 1."""
    mean, deviation = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
    scaled, shares = (inputs - mean) / deviation, importance / importance.sum()

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weight, bias = unpacked(flat)
        logits = (scaled @ weight.T.astype(np.float32)) + bias
        allowed = np.where(right, logits, -np.inf)
        errors = (softmax(logits, axis=1) - softmax(allowed, axis=1)) * shares[:, None]
        slopes = errors.T.astype(np.float32) @ scaled + 2 * penalty * weight
        cost = shares @ (logsumexp(logits, axis=1) - logsumexp(allowed, axis=1)) + penalty * (weight**2).sum()
        return cost, np.c_[slopes, errors.sum(axis=0)].ravel()

    def unpacked(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        table = flat.reshape(right.shape[1], -1)
        return table[:, :-1], table[:, -1]

    start = np.zeros(right.shape[1] * (inputs.shape[1] + 1))
    weight, bias = unpacked(minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x)
    weight = weight / deviation
    return Layer(weight.astype(np.float32), (bias - weight @ mean).astype(np.float32))
