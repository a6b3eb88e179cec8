"""Array types, and what inner loops share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first call and cache on disk. Each new dtype or memory order compiles again."""
    return cast(Function, numba.njit(cache=True, error_model="numpy")(function))


def compiled_with_quick_sums(function: Function) -> Function:
    """Lets sums be taken several terms at a time, which rounds them differently."""
    return cast(Function, numba.njit(cache=True, error_model="numpy", fastmath={"reassoc"})(function))


@compiled
def quick_sine(x: float) -> float:
    """Within 6e-8 up to a right angle, and several times faster than the library's."""
    s = x * x
    return x * (1 + s * (-1 / 6 + s * (1 / 120 + s * (-1 / 5040 + s * (1 / 362880 - s * (1 / 39916800))))))
