"""Engram alone. Parts: pipelines (each on one image, a 12-megapixel one and many), commands, scale."""

import os
from pathlib import Path

import cv2
import numpy as np
from harness import DATA, engram, figure, image_files, peak_megabytes

SETS = {
    "orl": ("olam", "faces", "characters", "projection", "reconstruct", "novelty"),
    "faces94": ("photos",),
    "bottle": ("parts", "surfaces"),
    "brain": ("brain-mri",),
}


def milliseconds(*arguments: object, repeats: int = 3) -> str:
    return f"{1000 * np.median([engram(*arguments).seconds for _ in range(repeats)]):.0f}"


def pipelines(scratch: Path) -> None:
    """Milliseconds without and with the writers."""
    model, large, out = scratch / "model.engram", scratch / "large.jpg", scratch / "out"
    for name, users in SETS.items():
        train, test = DATA / name / "train", DATA / name / "test"
        files = image_files(test)
        cv2.imwrite(str(large), cv2.resize(np.asarray(cv2.imread(str(files[0]))), (4000, 3000)))
        for pipeline in users:
            cells = [f"{milliseconds('train', pipeline, train, '-o', model, repeats=1)} ({len(image_files(train))})"]
            for inputs, repeats in ((files[0], 3), (large, 1), (test, 1)):
                runs = (milliseconds("run", model, inputs, *more, repeats=repeats) for more in ((), ("-o", out)))
                cells.append(" / ".join(runs))
            figure(f"`{pipeline}`, {name}", " | ".join(cells) + f" ({len(files)})")


def commands(scratch: Path) -> None:
    for pipeline, name in (("faces", "orl"), ("parts", "bottle")):
        model, test = scratch / "model.engram", DATA / name / "test"
        one = image_files(test)[0]
        engram("train", pipeline, DATA / name / "train", "-o", model)
        jobs = {
            "evaluate": ("evaluate", model, test),
            "evaluate --report": ("evaluate", model, test, "--report", scratch / "report.html"),
            "info": ("info", model),
            "add": ("add", model, one),
            "forget": ("forget", model, one),
        }
        figure(f"`{pipeline}`, {name}", ", ".join(f"`{job}` {milliseconds(*line)} ms" for job, line in jobs.items()))


def linked_copies(folder: Path, originals: list[Path], count: int) -> Path:
    folder.mkdir()
    for number in range(count):
        original = originals[number % len(originals)]
        os.symlink(original.resolve(), folder / f"{number}{original.suffix}")
    return folder


def scale(scratch: Path) -> None:
    model = scratch / "model.engram"
    bottles = [np.asarray(cv2.imread(str(path))) for path in image_files(DATA / "bottle" / "train")]
    for count in (400, 4000):
        folder = scratch / f"bottles-{count}"
        folder.mkdir()
        for number in range(count):
            shifted = np.roll(bottles[number % len(bottles)], divmod(number // len(bottles), 5), (0, 1))
            cv2.imwrite(str(folder / f"{number}.jpg"), shifted)
        run, peak = peak_megabytes(scratch, "train", "parts", folder, "-o", model)
        size = model.stat().st_size
        figure(f"Train `parts` on {count:,} images", f"{run.seconds:.1f} s, {peak:.0f} MB, file {size:,} bytes")

    engram("train", "faces", DATA / "orl" / "train", "-o", model)
    for count in (10_000, 100_000):
        folder = linked_copies(scratch / f"faces-{count}", image_files(DATA / "orl" / "test"), count)
        run, peak = peak_megabytes(scratch, "run", model, folder, "--format", "jsonl")
        figure(f"Run `faces` on {count:,} files", f"{run.seconds:.1f} s, {peak:.0f} MB")

    for pipeline in ("olam", "projection"):
        run, peak = peak_megabytes(scratch, "train", pipeline, DATA / "yaleb" / "test", "-o", model)
        figure(f"Train `{pipeline}` on yaleb/test", f"{run.seconds:.1f} s, {peak:.0f} MB")


def run(scratch: Path, part: str) -> None:
    for rows in (pipelines, commands, scale):
        if part in ("", rows.__name__):
            rows(scratch)
