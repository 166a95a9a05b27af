"""Trains and tests one of anomalib's detectors, with its defaults, on a folder in the MVTec layout.

Times include decoding. They leave out imports, loading the backbone and Lightning's trainer.
"""

import argparse
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from anomalib import models
from anomalib.models.image.patchcore import torch_model
from coreset import QuickCoreset
from PIL import Image
from sklearn.metrics import roc_auc_score
from torchvision.io import ImageReadMode, decode_image

BATCH = 4


def batches(detector: Any, files: list[Path]) -> Iterator[torch.Tensor]:
    for first in range(0, len(files), BATCH):
        images = (decode_image(str(file), ImageReadMode.RGB) / 255 for file in files[first : first + BATCH])
        yield torch.stack([detector.pre_processor.transform(image) for image in images])


def pixel_auroc(folder: Path, files: list[Path], maps: torch.Tensor) -> float:
    """At each image's own size, as `engram evaluate` has it."""
    truth, values = [], []
    for file, small in zip(files, maps, strict=True):
        size = Image.open(file).size[::-1]
        values.append(torch.nn.functional.interpolate(small[None], size, mode="bilinear").numpy().ravel())
        if file.parent.name == "good":
            truth.append(np.zeros(values[-1].size, bool))
        else:
            mask = folder / "ground_truth" / file.parent.name / f"{file.stem}_mask.png"
            truth.append(np.asarray(Image.open(mask).convert("L")).ravel() > 127)
    return float(roc_auc_score(np.concatenate(truth), np.concatenate(values)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("detector", choices=["Patchcore", "Padim"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--stock", action="store_true", help="run anomalib's own coreset loop to its end")
    arguments = parser.parse_args()
    if not arguments.stock:
        torch_model.KCenterGreedy = QuickCoreset
    torch.manual_seed(0)
    np.random.seed(0)
    torch.set_grad_enabled(False)
    detector = getattr(models, arguments.detector)()
    tests = sorted(arguments.folder.glob("test/*/*"))

    start = time.perf_counter()
    detector.model.train()
    for batch in batches(detector, sorted(arguments.folder.glob("train/good/*"))):
        detector.model(batch)
    detector.fit()
    trained = time.perf_counter()
    detector.model.eval()
    answers = [detector.model(batch) for batch in batches(detector, tests)]
    inspected = time.perf_counter()

    defective = [file.parent.name != "good" for file in tests]
    scores = torch.cat([answer.pred_score.ravel() for answer in answers])
    state = detector.model.state_dict()
    figures = {
        "train": trained - start + QuickCoreset.seconds_saved,
        "inspect": inspected - trained,
        "image_auroc": None if all(defective) else roc_auc_score(defective, scores),
        "pixel_auroc": pixel_auroc(arguments.folder, tests, torch.cat([answer.anomaly_map for answer in answers])),
        "bytes": sum(array.nbytes for name, array in state.items() if not name.startswith("feature_extractor")),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
