"""`brain-mri` beside FLAIR thresholding, and beside itself with nothing in its memory."""

from pathlib import Path

import numpy as np
from harness import DATA, engram, figure, image_files
from PIL import Image
from scipy.ndimage import gaussian_filter
from sklearn.metrics import average_precision_score, roc_auc_score

BRAIN = DATA / "brain"


def summary(image_auroc: float, pixel_ap: float) -> str:
    return f"image AUROC {100 * image_auroc:.1f}, pixel AP {100 * pixel_ap:.1f}"


def thresholding() -> str:
    """The map is the FLAIR channel over the head's median, smoothed. A slice's score is the map's peak."""
    files = image_files(BRAIN / "test")
    slices = (np.asarray(Image.open(file), np.float32)[..., 1] for file in files)
    maps = np.stack([gaussian_filter(flair, 4) / max(1, np.median(flair[flair >= flair.mean()])) for flair in slices])
    truth = np.zeros(maps.shape, bool)
    for mask, file in zip(truth, files, strict=True):
        if file.parent.name != "good":
            mask[:] = np.asarray(Image.open(BRAIN / "ground_truth/tumour" / f"{file.stem}_mask.png").convert("L")) > 127
    image_auroc = roc_auc_score(truth.any((1, 2)), maps.max((1, 2)))
    return summary(image_auroc, average_precision_score(truth.ravel(), maps.ravel()))


def run(scratch: Path, part: str) -> None:
    model, blank = scratch / "brain.engram", scratch / "blank.png"
    Image.new("L", (256, 256)).save(blank)
    for title, training in (("brain-mri", BRAIN / "train"), ("brain-mri, trained on one blank slice", blank)):
        engram("train", "brain-mri", training, "-o", model)
        (result,) = engram("evaluate", model, BRAIN / "test", "--format", "jsonl").records()
        figure(title, summary(result["image_auroc"], result["pixel_ap"]))
    figure("FLAIR thresholding", thresholding())
