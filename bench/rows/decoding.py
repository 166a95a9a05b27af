"""Reading files: a whole `engram run` through a model too small to matter, beside OpenCV decoding on all cores."""

import gzip
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import harness
import numpy as np


def decode_with_peer(files: list[Path]) -> None:
    def decode(path: Path) -> None:
        if path.suffix == ".gz":
            np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16)
        else:
            cv2.imread(str(path), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(decode, files))


def compare(name: str, files: list[Path], scratch: Path) -> None:
    listing = scratch / "files.csv"
    listing.write_text("".join(f"{path.resolve()}\n" for path in files))
    model = scratch / "tiny.engram"
    sizes = ("--set", "digitize.width=4", "--set", "digitize.height=4")
    harness.engram("train", "olam", harness.DATA / "orl" / "train" / "s1", "-o", model, *sizes)
    ours, peer = harness.side_by_side(
        lambda: harness.engram("run", model, listing, "--format", "csv"), lambda: decode_with_peer(files)
    )
    harness.ratio(f"Read, shrink and answer {name}", "Python's decoding alone", ours, peer)


def run(scratch: Path, part: str) -> None:
    formats = harness.DATA / "formats"
    parts = {
        "png": ("yaleb's 2151 small PNGs", harness.image_files(harness.DATA / "yaleb" / "test")),
        "large-png": ("40 PNGs of 900x900", harness.image_files(formats / "large-png") * 10),
        "jpeg": ("45 JPEGs of 1800x1200", sorted((formats / "exif").glob("*.jpg")) * 5),
        "pnm": ("orl's 400 PGMs", sorted((harness.DATA / "orl").rglob("*.pgm"))),
        "idx": ("Fashion-MNIST's 60,000 images", [harness.FASHION / "train-images-idx3-ubyte.gz"]),
    }
    for key, (name, files) in parts.items():
        if part in ("", key):
            compare(name, files, scratch)
