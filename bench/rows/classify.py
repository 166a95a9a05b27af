"""Classification: accuracy and speed beside OpenCV's recognisers, scikit-learn and NumPy."""

import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import classify_peers as peers
import cv2
import numpy as np
from harness import DATA, FASHION, engram, figure, image_files, peak_megabytes, ratio, seconds, side_by_side
from sklearn.linear_model import RidgeClassifier
from sklearn.svm import SVC

FASHION_TRAIN = FASHION / "train-images-idx3-ubyte.gz"
FASHION_TEST = FASHION / "t10k-images-idx3-ubyte.gz"


def percent(hits: Any) -> str:
    return f"{100 * np.mean(hits):.2f}%"


def answers(scratch: Path, pipeline: str, train: list[Path], test: Path) -> list[dict[str, Any]]:
    engram("train", pipeline, *train, "-o", scratch / "model.engram")
    return engram("run", scratch / "model.engram", test, "--format", "jsonl").records()


def person(record: dict[str, Any]) -> str:
    return Path(record["path"]).parent.name


def accuracy(scratch: Path) -> None:
    for name in ("orl", "yaleb", "umist"):
        train, test = DATA / name / "train", DATA / name / "test"
        for pipeline in ("faces", "olam"):
            records = answers(scratch, pipeline, [train], test)
            figure(f"{name}, `{pipeline}`", percent([record["nearest"] == person(record) for record in records]))
        known, unknown = peers.read_people(train), peers.read_people(test)
        for peer, classify in peers.FACE_CLASSIFIERS.items():
            figure(f"{name}, {peer}", percent(classify(*known, unknown[0]) == unknown[1]))

    enrolled = [f"s{number}" for number in range(1, 31)]
    records = answers(scratch, "faces", [DATA / "orl/train" / name for name in enrolled], DATA / "orl/test")
    figure("orl s1-s30, named", percent([r["label"] == person(r) for r in records if person(r) in enrolled]))
    figure("orl s31-s40, refused", percent([r["label"] is None for r in records if person(r) not in enrolled]))

    images, labels = peers.read_idx(DATA / "mnist/t10k-images-idx3-ubyte.gz")
    first = peers.write_idx(scratch / "first-images-idx3-ubyte", images[:8000], labels[:8000])
    last = peers.write_idx(scratch / "last-images-idx3-ubyte", images[8000:], labels[8000:])
    for name, train, test in (("mnist", first, last), ("Fashion-MNIST", FASHION_TRAIN, FASHION_TEST)):
        for pipeline in ("characters", "olam"):
            named = [int(record["nearest"]) for record in answers(scratch, pipeline, [train], test)]
            figure(f"{name}, `{pipeline}`", percent(named == peers.read_idx(test)[1]))
    figure(
        "mnist, RBF SVC",
        percent(peers.with_pixels(SVC())(images[:8000], labels[:8000], images[8000:]) == labels[8000:]),
    )


def olam(scratch: Path) -> None:
    def ours() -> None:
        engram("train", "olam", FASHION_TRAIN, "-o", scratch / "model.engram")

    def ridge_classifier() -> None:
        images, labels = peers.read_idx(FASHION_TRAIN)
        RidgeClassifier().fit(peers.rows(images), labels)

    work = "Train `olam` on Fashion-MNIST"
    ratio(work, "NumPy", *side_by_side(ours, lambda: peers.normal_equations(*peers.read_idx(FASHION_TRAIN))), 3)
    ratio(work, "RidgeClassifier", *side_by_side(ours, ridge_classifier))


def faces(scratch: Path) -> None:
    train, test, model = DATA / "orl/train", DATA / "orl/test", scratch / "model.engram"
    for name, target in (("LBPH", 10), ("Fisherfaces", None)):

        def peer(name: str = name) -> None:
            peers.FACE_CLASSIFIERS[name](*peers.read_people(train), peers.read_people(test)[0])

        times = side_by_side(lambda: answers(scratch, "faces", [train], test), peer)
        ratio("Train `faces` on orl, then classify", name, *times, target)

    photo, saved = image_files(test)[0], str(scratch / "lbph.yml")
    images, labels = peers.read_people(train)
    trained = peers.opencv_recogniser("LBPH")
    trained.train(list(images), labels)
    trained.write(saved)

    def cold_peer() -> None:
        recogniser = peers.opencv_recogniser("LBPH")
        recogniser.read(saved)
        recogniser.predict(peers.read_grey(photo))

    ratio("One photo against a saved model", "LBPH", *side_by_side(lambda: engram("run", model, photo), cold_peer), 15)


def characters(scratch: Path, name: str, classify: peers.Classifier, target: float, repeats: int) -> None:
    def peer() -> None:
        unknown, truth = peers.read_idx(FASHION_TEST)
        figure(f"Fashion-MNIST, {name}", percent(classify(*peers.read_idx(FASHION_TRAIN), unknown) == truth))

    times = side_by_side(lambda: answers(scratch, "characters", [FASHION_TRAIN], FASHION_TEST), peer, repeats)
    ratio("Train `characters` on Fashion-MNIST, then classify", name, *times, target)


def make_gallery(folder: Path, people: int, photos: int) -> list[Path]:
    """Each person is a blend of two from orl, and each photo a blend of theirs."""
    originals = np.concatenate(
        [peers.read_people(DATA / "orl" / part)[0].reshape(40, 5, 112, 92) for part in ("train", "test")], 1
    )
    pairs = [(a, b) for a in range(40) for b in range(40) if a != b]
    folders = []
    for number in np.random.default_rng(0).permutation(len(pairs))[:people]:
        a, b = pairs[number]
        folders.append(folder / f"person{number}")
        folders[-1].mkdir(parents=True)
        for photo in range(photos):
            blend = cv2.addWeighted(originals[a, photo], 0.6, originals[b, photo, :, ::-1], 0.4, 0)
            cv2.imwrite(str(folders[-1] / f"{photo}.pgm"), blend)
    return folders


def enrol(scratch: Path) -> None:
    *gallery, newcomer = make_gallery(scratch / "gallery", 201, 10)
    base, model = scratch / "base.engram", scratch / "model.engram"
    engram("train", "faces", *gallery, "-o", base)
    adding, retraining = [], []
    for _ in range(5):
        shutil.copy(base, model)
        time.sleep(0.15)
        adding.append(engram("add", model, newcomer).seconds)
        retraining.append(engram("train", "faces", *gallery, newcomer, "-o", model).seconds)
    ratio("Enrol a person among 2000 photos", "retraining", np.median(adding), np.median(retraining), 5)


def gallery(scratch: Path) -> None:
    people, model = make_gallery(scratch / "thousand", 1000, 10), scratch / "model.engram"
    run, peak = peak_megabytes(scratch, "train", "faces", scratch / "thousand", "-o", model)
    figure(
        "1000 people x 10 photos: train",
        f"{run.seconds:.1f} s, {peak:.0f} MB, file {model.stat().st_size / 1e6:.0f} MB",
    )
    figure("... one photo, cold", f"{seconds(lambda: engram('run', model, people[0] / '0.pgm')):.2f} s")
    figure("... forget a person", f"{engram('forget', model, '--label', people[0].name).seconds:.1f} s")
    figure("... enrol a person", f"{engram('add', model, people[0]).seconds:.1f} s")


def scale(scratch: Path) -> None:
    images, labels = peers.read_idx(FASHION_TRAIN)
    for copies in (1, 10):
        shifted = np.concatenate([np.roll(images, (k % 3, k // 3), (1, 2)) for k in range(copies)])
        file = peers.write_idx(scratch / "many-images-idx3-ubyte", shifted, np.tile(labels, copies))
        run, peak = peak_megabytes(scratch, "train", "characters", file, "-o", scratch / "model.engram")
        figure(f"Train `characters` on {len(shifted):,} images", f"{run.seconds:.1f} s, {peak:.0f} MB")


PARTS: dict[str, Callable[[Path], None]] = {
    "accuracy": accuracy,
    "olam": olam,
    "faces": faces,
    "characters": lambda scratch: characters(scratch, "NumPy", peers.random_feature_olam, 2, 3),
    "svc": lambda scratch: characters(scratch, "RBF SVC", peers.with_pixels(SVC(cache_size=2000)), 10, 1),
    "enrol": enrol,
    "gallery": gallery,
    "scale": scale,
}


def run(scratch: Path, part: str) -> None:
    for name in [part] if part else PARTS:
        PARTS[name](scratch)
