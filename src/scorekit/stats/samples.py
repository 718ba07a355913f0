"""The callers' numbers as checked arrays."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from scorekit.core.errors import UsageError

Floats = NDArray[np.float64]

NOISE = 1e-9
"""Differences under this share of the scale come from rounding, and are no change."""


def numbers(values: Iterable[float | None]) -> Floats:
    """None becomes NaN."""
    try:
        return np.asarray(values if isinstance(values, Sequence | np.ndarray) else list(values), np.float64)
    except (TypeError, ValueError) as error:
        raise UsageError(f"Statistics need a list of numbers: {error}.") from None


def finite(values: Iterable[float]) -> Floats:
    array = numbers(values)
    if array.ndim != 1 or not np.isfinite(array).all():
        raise UsageError("Statistics need a flat list of finite numbers. Leave out None, NaN and infinity.")
    return array


def shares(values: Iterable[float], scale: float) -> Floats:
    """The values as shares of the scale, from 0 to 1."""
    check_scale(scale)
    array = finite(values)
    outside = array[(array < -NOISE * scale) | (array > (1 + NOISE) * scale)]
    if outside.size:
        raise UsageError(f"The value {outside[0]:g} is outside 0..{scale:g}. Pass the scorer's scale.")
    return np.clip(array / scale, 0, 1)


def check_scale(scale: float) -> None:
    if not 0 < scale < math.inf:
        raise UsageError(f"A scale is a number above 0, not {scale!r}.")


def check_paired(first: Floats, second: Floats) -> None:
    if len(first) != len(second):
        raise UsageError(f"Paired lists need the same length, not {len(first):,} and {len(second):,}.")
