"""The reconstruction solves in NumPy and SciPy. Images are 8-bit grey, stacked on the first axis."""

import numpy as np
import scipy.linalg
import scipy.ndimage
import scipy.sparse
import scipy.sparse.linalg
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Floats = NDArray[np.floating]
GOLDEN = (1 + 5**0.5) / 2


def least_squares(stored: Pixels, keys: Pixels, gap: Mask) -> Floats:
    """The projection rule on the known pixels, with one factorisation."""
    known = stored[:, ~gap].astype(np.float64)
    coefficients = scipy.linalg.cho_solve(scipy.linalg.cho_factor(known @ known.T), known @ keys[:, ~gap].T)
    results = keys.astype(np.float64)
    results[:, gap] = coefficients.T @ stored[:, gap]
    return results


def reweighted(stored: Pixels, key: Pixels, rounds: int = 30) -> Floats:
    """Least absolute deviations by iteratively reweighted least squares."""
    patterns = stored.reshape(len(stored), -1).astype(np.float64)
    recall = patterns.mean(0)
    for _ in range(rounds):
        weighted = patterns / np.maximum(np.abs(key.ravel() - recall), 1)
        recall = np.linalg.solve(weighted @ patterns.T, weighted @ key.ravel()) @ patterns
    return recall.reshape(key.shape)


def views(height: int, width: int, count: int) -> list[NDArray[np.intp]]:
    """For each mirrored, shifted and zoomed view, the source of each of its pixels."""

    def axis(length: int, scale: float, shift: float) -> NDArray[np.intp]:
        middle = (length - 1) / 2
        return np.clip(np.rint(middle + (np.arange(length) - middle) * scale + shift), 0, length - 1).astype(np.intp)

    sources = []
    for turn in range(-2, count - 2):
        radius = 0.05 * (height * width * max(turn + 1, 0) / (count - 2)) ** 0.5
        angle = turn * 2 * np.pi / GOLDEN**2
        zoom = 1 if turn < 0 else 1 + 0.06 * (turn % 3 - 1)
        ys, xs = axis(height, zoom, radius * np.sin(angle)), axis(width, zoom * (-1) ** turn, radius * np.cos(angle))
        sources.append((ys[:, None] * width + xs).ravel())
    return sources


def probes(gap: Mask) -> NDArray[np.intp]:
    """Three rows: known pixels, mostly near the gap, and known pixels beside and below them."""
    height, width = gap.shape
    side = gap.size**0.5
    density = np.cumsum(np.exp(-scipy.ndimage.distance_transform_cdt(~gap, "taxicab") / (0.08 * side)) * ~gap)
    at = np.searchsorted(density, np.arange(1, 1537) * GOLDEN % 1 * density[-1])
    y, x = np.divmod(at, width)
    span = round(0.03 * side)
    near = np.stack([at, y * width + np.minimum(x + span, width - 1), np.minimum(y + span, height - 1) * width + x])
    return np.where(gap.ravel()[near], at, near)


def membrane(gap: Mask, rim: Mask, heights: Floats) -> Floats:
    """Spreads each row of heights from the rim over the gap."""
    steps = [scipy.sparse.diags([-1.0, 1.0], [0, 1], (n - 1, n)) for n in gap.shape]
    rows = scipy.sparse.kronsum(steps[1].T @ steps[1], steps[0].T @ steps[0], "csr")[gap.ravel()]
    inner = rows[:, gap.ravel()] + scipy.sparse.eye(int(gap.sum())) / (0.04 * gap.size)
    return np.asarray(scipy.sparse.linalg.splu(inner.tocsc()).solve(-rows[:, rim.ravel()] @ heights.T).T)


def kriging(stored: Pixels, keys: Pixels, gap: Mask) -> Floats:
    """The estimate that Engram's `completion` makes for unseen images, in single precision where that is safe."""
    sources = views(gap.shape[0], gap.shape[1], min(13, 1536 // len(stored)))
    patterns, where = stored.reshape(len(stored), -1).astype(np.float32), probes(gap)
    results = keys.astype(np.float32)

    def features(triples: Floats) -> Floats:
        edges = np.sqrt(np.abs(triples[:, 1] - triples[:, 0]) + np.abs(triples[:, 2] - triples[:, 0]))
        return np.stack([triples[:, 0], edges], axis=1)

    examples = features(np.concatenate([patterns[:, source[where]] for source in sources]))
    scale = np.sqrt(0.5 / examples.var(0).sum(1))[:, None]
    a = (examples * scale).reshape(len(examples), -1)
    b = (features(results.reshape(len(keys), -1)[:, where]) * scale).reshape(len(keys), -1)

    def similarities(others: Floats) -> Floats:
        squares = (a * a).sum(1)[:, None] + (others * others).sum(1) - 2 * (a @ others.T)
        return np.asarray(np.exp(-0.3 * np.sqrt(np.maximum(squares, 0))))

    factor = scipy.linalg.cho_factor(similarities(a) + 0.3 * np.eye(len(a)))
    weights, ones = scipy.linalg.cho_solve(factor, similarities(b)), scipy.linalg.cho_solve(factor, np.ones(len(a)))
    weights = (weights + np.outer(ones / ones.sum(), 1 - weights.sum(0))).T.astype(np.float32)

    rim = scipy.ndimage.binary_dilation(gap) & ~gap
    wanted = np.concatenate([np.flatnonzero(gap), np.flatnonzero(rim)])
    sums = weights @ np.concatenate([patterns[:, source[wanted]] for source in sources])
    inside, along_rim = np.split(sums, [gap.sum()], axis=1)
    results[:, gap] = inside + membrane(gap, rim, results[:, rim] - along_rim)
    return results
