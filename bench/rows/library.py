"""The C++ library on faces in memory, against OpenCV's recognisers on the same matrices."""

import json
import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import harness
import numpy as np


def time_engram(scratch: Path, faces: Path) -> dict[str, float]:
    prefix = f"-DCMAKE_PREFIX_PATH={harness.ROOT / 'build'}"
    source = harness.ROOT / "bench" / "library"
    subprocess.check_output(["cmake", "-S", source, "-B", scratch, "-GNinja", prefix, "-DCMAKE_BUILD_TYPE=Release"])
    subprocess.check_output(["cmake", "--build", scratch])
    command = [scratch / "time-library", faces / "train", faces / "test"]
    return dict(json.loads(subprocess.check_output(command, env=harness.ENGRAM_ENVIRONMENT)))


def time_peer(create: Callable[[], Any], faces: Path) -> dict[str, float]:
    people = sorted(folder.name for folder in (faces / "train").iterdir())

    def read(part: str) -> tuple[list[Any], Any]:
        files = harness.image_files(faces / part)
        images = [cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for file in files]
        return images, np.array([people.index(file.parent.name) for file in files])

    def median_seconds(work: Callable[[], object]) -> float:
        return statistics.median(harness.seconds(work) for _ in range(3))

    known, labels = read("train")
    unseen, truth = read("test")
    model = create()
    model.train(known, labels)
    answering = median_seconds(lambda: [model.predict(face) for face in unseen])
    return {
        "train": median_seconds(lambda: create().train(known, labels)),
        "batch": answering,
        "singly": answering,
        "accuracy": float(np.mean([model.predict(face)[0] for face in unseen] == truth)),
    }


def run(scratch: Path, part: str) -> None:
    faces = harness.DATA / "orl"
    ours = time_engram(scratch, faces)
    face: Any = cv2.face  # type: ignore[attr-defined, unused-ignore]
    peers = {
        "Eigenfaces": time_peer(face.EigenFaceRecognizer_create, faces),
        "Fisherfaces": time_peer(face.FisherFaceRecognizer_create, faces),
        "LBPH": time_peer(face.LBPHFaceRecognizer_create, faces),
    }
    for key, work in (("train", "train"), ("batch", "name all in one call"), ("singly", "name one a call")):
        for name, peer in peers.items():
            harness.ratio(f"library, AT&T faces in memory: {work}", name, ours[key], peer[key])
    accuracies = (f"{name} {times['accuracy']:.1%}" for name, times in {"Engram": ours, **peers}.items())
    harness.figure("library, AT&T faces in memory: accuracy", ", ".join(accuracies))
