"""Reconstruction: accuracy beside OpenCV and scikit-learn, and speed beside NumPy. Parts: accuracy, speed, training."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import scipy.linalg
from harness import DATA, engram, figure, image_files, ratio, side_by_side
from sklearn.linear_model import RidgeCV

from . import _recall
from ._recall import Floats, Mask, Pixels

ORL = DATA / "orl"
DAMAGES = ("pixels:0.8", "block:0.4 --blind", "pixels:0.5 --blind", "blur:2", "noise:0.1", "shrink:4")


def read(paths: list[Path]) -> Pixels:
    with ThreadPoolExecutor() as pool:
        return np.asarray(list(pool.map(lambda path: cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), paths)))


def people(split: str, first: int, last: int) -> list[Path]:
    return [path for person in range(first, last + 1) for path in image_files(ORL / split / f"s{person}")]


def write(folder: Path, images: Pixels) -> Path:
    folder.mkdir(exist_ok=True)
    for number, image in enumerate(images):
        cv2.imwrite(str(folder / f"{number:04}.pgm"), image)
    return folder


def write_mask(scratch: Path, gap: Mask) -> Path:
    cv2.imwrite(str(scratch / "mask.png"), gap.astype(np.uint8) * 255)
    return scratch / "mask.png"


def rectangle(rows: slice, columns: slice) -> Mask:
    gap = np.zeros((112, 92), bool)
    gap[rows, columns] = True
    return gap


GAPS = {"lower half": rectangle(slice(56, 112), slice(0, 92)), "eyes": rectangle(slice(40, 62), slice(10, 82))}


def gap_psnr(results: Floats | Pixels, truth: Pixels, gap: Mask) -> str:
    errors = np.clip(results[:, gap], 0, 255) - truth[:, gap].astype(float)
    return f"{np.mean(10 * np.log10(255**2 / (errors**2).mean(1))):.2f} dB"


def trained(scratch: Path, name: str, paths: list[Path]) -> Path:
    engram("train", "reconstruct", *paths, "-o", scratch / name)
    return scratch / name


def accuracy(scratch: Path) -> None:
    model = trained(scratch, "all.engram", [ORL / "train"])
    for damage in DAMAGES:
        known, new = (
            engram("evaluate", model, ORL / split, "--format", "jsonl", "--damage", *damage.split()).records()[0]
            for split in ("train", "test")
        )
        figure(damage, f"stored photos at 40 dB: {known['restored']:.1%}; other photos: {new['psnr']:.1f} dB")

    stored, truth = read(people("train", 1, 30)), read(people("train", 31, 40) + people("test", 31, 40))
    model = trained(scratch, "thirty.engram", people("train", 1, 30))
    for name, gap in GAPS.items():
        keys = truth * ~gap
        arguments = write(scratch / "keys", keys), "--mask", write_mask(scratch, gap), "-o", scratch / name
        records = engram("run", model, *arguments, "--format", "jsonl").records()
        regression = keys.astype(float)
        ridge = RidgeCV(np.logspace(3, 8, 21)).fit(stored[:, ~gap].astype(float), stored[:, gap].astype(float))
        regression[:, gap] = ridge.predict(regression[:, ~gap])
        results: dict[str, Floats | Pixels] = {
            "Engram": read([Path(record["files"]["reconstruction"]) for record in records]),
            "the same in NumPy": _recall.kriging(stored, keys, gap),
            "RidgeCV": regression,
            "cv::inpaint": np.array(
                [cv2.inpaint(key, np.uint8(255) * gap, 3, cv2.INPAINT_TELEA) for key in keys], float
            ),
        }
        figure(f"Unseen faces, {name}", ", ".join(f"{who} {gap_psnr(out, truth, gap)}" for who, out in results.items()))


def speed(scratch: Path) -> None:
    """Both sides read their keys from files and keep the results in memory."""
    stored, unseen = read(people("train", 1, 30)), read(people("train", 31, 40) + people("test", 31, 40))
    model = trained(scratch, "thirty.engram", people("train", 1, 30))
    gap = GAPS["lower half"]
    mask = write_mask(scratch, gap)

    def masked(kind: str, faces: Pixels, solve: Callable[[Pixels, Pixels, Mask], Floats]) -> None:
        keys = write(scratch / kind, np.resize(faces * ~gap, (1000, *gap.shape)))
        times = side_by_side(
            lambda: engram("run", model, keys, "--mask", mask), lambda: solve(stored, read(image_files(keys)), gap)
        )
        ratio(f"1000 {kind} faces, one mask", f"NumPy ({solve.__name__})", *times, target=2)

    def blind(kind: str, faces: Pixels) -> None:
        keys = write(scratch / f"blind-{kind}", faces[:20] * ~rectangle(slice(20, 90), slice(15, 74)))
        times = side_by_side(
            lambda: engram("run", model, keys),
            lambda: [_recall.reweighted(stored, key) for key in read(image_files(keys))],
            repeats=1,
        )
        ratio(f"20 {kind} faces, unknown damage", "NumPy (30 reweighted solves)", *times, target=10)

    masked("stored", stored, _recall.least_squares)
    masked("unseen", unseen, _recall.kriging)
    blind("stored", stored)
    blind("unseen", unseen)


def training(scratch: Path) -> None:
    folder = DATA / "yaleb" / "test"

    def peer() -> None:
        images = read(image_files(folder))
        patterns = images.reshape(len(images), -1).astype(np.float64)
        scipy.linalg.cho_factor(patterns @ patterns.T, overwrite_a=True, check_finite=False)

    times = side_by_side(lambda: engram("train", "projection", folder, "-o", scratch / "yale.engram"), peer)
    ratio("Train `projection` on yaleb/test", "NumPy", *times, target=3)


def run(scratch: Path, part: str) -> None:
    for rows in (accuracy, speed, training):
        if part in ("", rows.__name__):
            rows(scratch)
