"""`deep-anomalies` from a few good images (deep:few), and `embed` beside the network's own framework (deep:network)."""

from pathlib import Path

import numpy as np
from harness import DATA, engram, figure, image_files
from peers import torch_peer
from PIL import Image
from safetensors.numpy import load_file

from rows.anomalib import summary

# A memory that keeps its one pattern, so that the model file holds the features.
FEATURES = """
[[stage]]
plugin = "embed"
width = 98
height = 70

[[stage]]
plugin = "novelty"
"""


def few(scratch: Path) -> None:
    model = scratch / "few.engram"
    for name in ("bottle", "toothbrush", "tile"):
        for count in (1, 4, 16):
            engram("train", "deep-anomalies", *image_files(DATA / name / "train")[:count], "-o", model)
            (result,) = engram("evaluate", model, DATA / name / "test", "--format", "jsonl").records()
            verdicts = ", ".join(f"{kind['label']} {kind['flagged']}/{kind['images']}" for kind in result["kinds"])
            figure(f"{name}, first {count}", f"{summary(result | {'bytes': model.stat().st_size})}; flagged {verdicts}")


def network(scratch: Path) -> None:
    """The picture is the one that tests/plugins/transforms/embed_test.cpp draws, and these are the values it pins."""
    y, x, channel = np.indices((70, 98, 3))
    picture, pipeline, model = scratch / "picture.png", scratch / "features.toml", scratch / "features.engram"
    Image.fromarray(((x * x // 8 + 3 * y + x * y // 16 * channel) % 256).astype(np.uint8)).save(picture)
    pipeline.write_text(FEATURES)
    for layer, values in torch_peer("dinov2.py", picture).items():
        engram("train", pipeline, picture, "-o", model, "--set", f"embed.layers={layer}")
        (keys,) = (array for name, array in load_file(model).items() if name.endswith("key"))
        theirs = np.array(values)
        error = np.abs(keys.ravel() - theirs).max() / np.abs(theirs).max()
        pinned = np.round(theirs[[0, len(theirs) // 3 + 1, -1]], 4).tolist()
        figure(f"{layer} against Transformers", f"largest error {error:.1e} of the largest value; {pinned}")


def run(scratch: Path, part: str) -> None:
    parts = {"few": few, "network": network}
    for name in [part] if part else parts:
        parts[name](scratch)
