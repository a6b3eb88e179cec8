"""Array types, and the compiler for inner loops."""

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
