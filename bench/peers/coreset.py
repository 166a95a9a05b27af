"""PatchCore's coreset takes anomalib most of an hour on a few hundred images. This stands in for it.

Every step of anomalib's greedy loop does the same work, so a few steps give the time of all. The points themselves
come from the same rule, farthest first, with the distances updated in batches.
"""

import statistics
import time
from itertools import pairwise

import torch
from anomalib.models.components import KCenterGreedy

TIMED_STEPS = 100
CANDIDATES = 2048


def farthest_first(points: torch.Tensor, first: int, count: int) -> list[int]:
    """Distances only fall, so while one of the farthest candidates is still beyond all the rest, it is the next."""
    points = points - points.mean(0)
    norms = points.square().sum(1)
    distances = torch.full_like(norms, torch.inf)
    chosen, batch = [first], [first]
    while len(chosen) < count:
        centres = points[batch].T
        for rows, own, nearest in zip(points.split(4096), norms.split(4096), distances.split(4096), strict=True):
            nearest.clamp_(max=torch.addmm(norms[batch], rows, centres, alpha=-2).amin(1) + own)
        distances[batch] = -torch.inf
        far, candidates = distances.topk(min(CANDIDATES, len(points) - len(chosen)))
        floor, rows, own, batch = float(far[-1]), points[candidates], norms[candidates], []
        while far.max() >= floor:
            best = int(far.argmax())
            batch.append(int(candidates[best]))
            far = torch.minimum(far, own + own[best] - 2 * (rows @ rows[best]))
            far[best] = -torch.inf
        chosen += batch
    return chosen[:count]


class QuickCoreset(KCenterGreedy):
    seconds_saved = 0.0
    coreset_size: int

    def get_new_idx(self) -> torch.Tensor:
        self.step_times.append(time.perf_counter())
        return super().get_new_idx()

    def select_coreset_idxs(self) -> list[int]:
        self.step_times: list[float] = []
        count, self.coreset_size = self.coreset_size, TIMED_STEPS
        theirs = super().select_coreset_idxs()
        start = time.perf_counter()
        ours = farthest_first(self.features, theirs[0], count)
        # Rounding may break a near tie another way, and the two then part.
        if ours[:10] != theirs[:10]:
            raise RuntimeError("the batched coreset does not begin as anomalib's does")
        step = statistics.median(later - earlier for earlier, later in pairwise(self.step_times))
        QuickCoreset.seconds_saved = step * (count - TIMED_STEPS) - (time.perf_counter() - start)
        return ours
