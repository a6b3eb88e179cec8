"""Step 2: classical multidimensional scaling."""

import math

import numpy as np

from streamseg.core.arrays import Floats, compiled, compiled_with_quick_sums

_SWEEPS = 2


def classical_mds(points: Floats, dimensions: int) -> Floats:
    """Embed `points` (samples, channels) in `dimensions`, strongest first.

    Double-centring the squared distances gives C C', where C is the centred points. It shares its
    eigenvalues with C'C, so the smaller of the two is solved: MDS on Euclidean distances is PCA.
    """
    centred = points - points.mean(axis=0, dtype=np.float64)
    if centred.shape[0] <= centred.shape[1]:
        sizes, vectors = np.linalg.eigh(centred @ centred.T)
        found = (vectors * np.sqrt(sizes.clip(0)))[:, ::-1][:, :dimensions]
    else:
        found = centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :dimensions]
    return np.pad(found, ((0, 0), (0, dimensions - found.shape[1])))


@compiled
def centred_on_first(points: Floats, count: int) -> Floats:
    """All the points, less the mean of the first `count`."""
    mean, out = np.zeros(points.shape[1], points.dtype), np.empty_like(points)
    for row in range(count):
        for column in range(len(mean)):
            mean[column] += points[row, column]
    for column in range(len(mean)):
        mean[column] /= count
    for row in range(len(points)):
        for column in range(len(mean)):
            out[row, column] = points[row, column] - mean[column]
    return out


def quick_mds(centred: Floats, dimensions: int) -> Floats:
    """Nearly the same distances as `classical_mds` of centred float32 points, in a tenth of the time.

    This is subspace iteration from evenly spaced samples. The axes are in no particular order.
    """
    count, width = centred.shape
    if width <= dimensions:
        return centred
    axes = centred[np.arange(1, 2 * dimensions, 2) * count // (2 * dimensions)]
    for _ in range(_SWEEPS):
        _orthonormalise(axes)
        axes = np.dot(np.dot(centred, axes.T).T, centred)
    _orthonormalise(axes)
    points: Floats = centred @ axes.T
    return points


@compiled_with_quick_sums
def _orthonormalise(rows: Floats) -> None:
    """Gram-Schmidt. A row that adds no new direction becomes zero."""
    for row in range(len(rows)):
        before = 0.0
        for column in range(rows.shape[1]):
            before += np.float64(rows[row, column]) ** 2
        for earlier in range(row):
            mine, theirs, overlap = rows[row], rows[earlier], np.float32(0)
            for column in range(len(mine)):
                overlap += mine[column] * theirs[column]
            for column in range(len(mine)):
                mine[column] -= overlap * theirs[column]
        after = 0.0
        for column in range(rows.shape[1]):
            after += np.float64(rows[row, column]) ** 2
        factor = 1 / math.sqrt(after) if after > 1e-8 * before else 0.0
        for column in range(rows.shape[1]):
            rows[row, column] *= factor
