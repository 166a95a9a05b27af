"""`parts`, `surfaces` and `deep-anomalies` beside anomalib's PatchCore and PaDiM.

A part is a data set: anomalib:toothbrush is the quickest. With anomalib:toothbrush+stock, PatchCore's coreset loop runs
to its end instead of being timed over its first steps (see peers/coreset.py).
"""

from pathlib import Path
from typing import Any

from harness import DATA, engram, figure, ratio
from peers import torch_peer

PIPELINES = {"toothbrush": "parts", "bottle": "parts", "tile": "surfaces"}
# How many times as fast as PatchCore: training, then inspection.
TARGETS = {"parts": (20, 10), "surfaces": (None, None), "deep-anomalies": (5, 2)}


def ours(pipeline: str, folder: Path, model: Path) -> dict[str, Any]:
    train = engram("train", pipeline, folder / "train", "-o", model).seconds
    inspect = engram("run", model, folder / "test").seconds
    (figures,) = engram("evaluate", model, folder / "test", "--format", "jsonl").records()
    return figures | {"train": train, "inspect": inspect, "bytes": model.stat().st_size}


def summary(result: dict[str, Any]) -> str:
    image = f"{100 * result['image_auroc']:.1f}" if result.get("image_auroc") is not None else "none"
    return f"image AUROC {image}, pixel AUROC {100 * result['pixel_auroc']:.2f}, model {result['bytes'] / 1e6:.1f} MB"


def run(scratch: Path, part: str) -> None:
    chosen, _, stock = part.partition("+")
    for name in [chosen] if chosen else PIPELINES:
        folder = DATA / name
        patchcore = torch_peer("detector.py", "Patchcore", folder, *(["--stock"] if stock else []))
        padim = torch_peer("detector.py", "Padim", folder)
        figure(f"{name}, PatchCore", summary(patchcore))
        figure(f"{name}, PaDiM", summary(padim))
        for pipeline in (PIPELINES[name], "deep-anomalies"):
            result = ours(pipeline, folder, scratch / "model.engram")
            figure(f"{name}, {pipeline}", summary(result))
            for work, target in zip(("train", "inspect"), TARGETS[pipeline], strict=True):
                title = f"{name}, {pipeline}, {work}"
                label = "PatchCore (extrapolated)" if work == "train" and not stock else "PatchCore"
                ratio(title, label, result[work], patchcore[work], target)
                ratio(title, "PaDiM", result[work], padim[work])
