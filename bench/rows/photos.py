"""Whole photos: faces found and named, beside OpenCV's cascades with its LBPH recogniser."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from harness import DATA, ROOT, engram, figure, image_files, ratio, side_by_side

CASCADES = {"Haar": "haarcascade_frontalface_alt2.xml", "LBP": "lbpcascade_frontalface.xml"}

Answer = tuple[Any, str | None]  # a box and a name


def make_scenes(folder: Path, size: tuple[int, int], every: int) -> dict[Path, tuple[str, Any]]:
    """Pastes test portraits into a landscape, at 0.8-1.8x and up to 15 degrees. Gives each one's name and place."""
    random = np.random.default_rng(0)
    landscape = read(DATA / "formats/exif/Landscape_1.jpg", cv2.IMREAD_COLOR)
    folder.mkdir()
    truth = {}
    for number, portrait in enumerate(image_files(DATA / "faces94/test")[::every]):
        left, top = random.integers(0, 400, 2)
        scene = cv2.resize(landscape[top : top + 800, left : left + 1067], size, interpolation=cv2.INTER_AREA)
        place = random.uniform(0.33, 0.67, 2) * size
        pose = cv2.getRotationMatrix2D((90, 100), random.uniform(-15, 15), random.uniform(0.8, 1.8))
        pose[:, 2] = pose[:, 2] + place - (90, 100)
        cv2.warpAffine(read(portrait, cv2.IMREAD_COLOR), pose, size, scene, borderMode=cv2.BORDER_TRANSPARENT)
        cv2.imwrite(str(folder / f"{number}.jpg"), scene)
        truth[folder / f"{number}.jpg"] = portrait.parent.name, place
    return truth


def read(path: Path, flags: int = cv2.IMREAD_GRAYSCALE) -> Any:
    return cv2.imread(str(path), flags)


class Peer:
    """Searches the same range of face sizes as Engram, upright only."""

    def __init__(self, cascade: str) -> None:
        self.finder = cv2.CascadeClassifier(str(ROOT / "build/share/engram/cascades" / cascade))  # type: ignore[attr-defined]
        portraits = image_files(DATA / "faces94/train")
        self.names = sorted({portrait.parent.name for portrait in portraits})
        known = [(face, self.names.index(path.parent.name)) for path in portraits for _, face in self.faces(read(path))]
        self.recogniser = cv2.face.LBPHFaceRecognizer.create()
        self.recogniser.train([face for face, _ in known], np.array([label for _, label in known]))

    def faces(self, photo: Any) -> Iterator[tuple[Any, Any]]:
        side = max(30, round(0.016 * max(photo.shape)))
        for x, y, width, height in self.finder.detectMultiScale(photo, minSize=(side, side)):
            yield (x, y, width, height), cv2.resize(photo[y : y + height, x : x + width], (92, 92))

    def answers(self, paths: list[Path]) -> dict[Path, list[Answer]]:
        with ThreadPoolExecutor() as pool:
            return {
                path: [(box, self.names[self.recogniser.predict(face)[0]]) for box, face in self.faces(photo)]
                for path, photo in zip(paths, pool.map(read, paths), strict=True)
            }


def our_answers(model: Path, folder: Path) -> dict[Path, list[Answer]]:
    answers: dict[Path, list[Answer]] = {}
    for record in engram("run", model, folder, "--format", "jsonl").records():
        if record["box"]:
            answers.setdefault(Path(record["path"]), []).append((record["box"], record["label"]))
    return answers


def score(answers: dict[Path, list[Answer]], truth: dict[Path, tuple[str, Any]]) -> str:
    named, false_faces = set(), 0
    for path, faces in answers.items():
        name, (x, y) = truth[path]
        for (left, top, width, height), label in faces:
            if not (left <= x < left + width and top <= y < top + height):
                false_faces += 1
            elif label == name:
                named.add(path)
    return f"{len(named)} of {len(truth)} named, {false_faces} false faces"


def run(scratch: Path, part: str) -> None:
    model = scratch / "photos.engram"
    engram("train", "photos", DATA / "faces94/train", "-o", model)
    peers = {f"OpenCV {kind} + LBPH": Peer(cascade) for kind, cascade in CASCADES.items()}
    for name, size, every in (("small", (800, 600), 1), ("large", (4000, 3000), 12)):
        if part not in ("", name):
            continue
        truth = make_scenes(scratch / name, size, every)
        work = f"{len(truth)} photos of {size[0]}x{size[1]}"
        ours = partial(our_answers, model, scratch / name)
        figure(f"{work}, `photos`", score(ours(), truth))
        for peer_name, peer in peers.items():
            theirs = partial(peer.answers, list(truth))
            figure(f"{work}, {peer_name}", score(theirs(), truth))
            ratio(f"Find and name faces in {work}", peer_name, *side_by_side(ours, theirs, repeats=3))
