"""The other classifiers, and the files they read."""

import gzip
import struct
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import scipy.linalg
from harness import image_files
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

Array = NDArray[Any]
Classifier = Callable[[Array, Array, Array], Array]  # known images, their labels, unknown images -> their labels


def read_grey(path: Path) -> Array:
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))


def read_people(folder: Path) -> tuple[Array, Array]:
    files = image_files(folder)
    with ThreadPoolExecutor() as pool:
        images = np.stack(list(pool.map(read_grey, files)))
    return images, np.unique([file.parent.name for file in files], return_inverse=True)[1].astype(np.int32)


def labels_beside(images: Path) -> Path:
    return images.with_name(images.name.replace("images-idx3", "labels-idx1"))


def read_idx(path: Path) -> tuple[Array, Array]:
    unpack = gzip.decompress if path.suffix == ".gz" else bytes
    images = np.frombuffer(unpack(path.read_bytes()), np.uint8, offset=16).reshape(-1, 28, 28)
    return images, np.frombuffer(unpack(labels_beside(path).read_bytes()), np.uint8, offset=8)


def write_idx(path: Path, images: Array, labels: Array) -> Path:
    path.write_bytes(struct.pack(">4I", 0x803, *images.shape) + images.tobytes())
    labels_beside(path).write_bytes(struct.pack(">2I", 0x801, len(labels)) + labels.tobytes())
    return path


def rows(images: Array) -> Array:
    return images.reshape(len(images), -1) / 255


def opencv_recogniser(name: str) -> Any:
    return getattr(getattr(cv2, "face"), f"{name}FaceRecognizer_create")()  # noqa: B009 (the stubs lack cv2.face)


def with_opencv(name: str) -> Classifier:
    def classify(known: Array, labels: Array, unknown: Array) -> Array:
        recogniser = opencv_recogniser(name)
        recogniser.train(list(known), labels)
        with ThreadPoolExecutor() as pool:
            return np.array([label for label, _ in pool.map(recogniser.predict, unknown)])

    return classify


def with_pixels(estimator: Any) -> Classifier:
    return lambda known, labels, unknown: estimator.fit(rows(known), labels).predict(rows(unknown))


FACE_CLASSIFIERS = {
    "Eigenfaces": with_opencv("Eigen"),
    "Fisherfaces": with_opencv("Fisher"),
    "LBPH": with_opencv("LBPH"),
    "RidgeClassifier": with_pixels(RidgeClassifier()),
    "PCA and linear SVC": with_pixels(make_pipeline(PCA(svd_solver="full"), SVC(kernel="linear"))),
}


def normal_equations(images: Array, labels: Array) -> Array:
    keys = rows(images)
    return np.linalg.solve(keys.T @ keys, keys.T @ np.eye(10)[labels])


def frames(image: Array) -> list[Array]:
    """The two 30x30 frames of `frame-glyph`, for light ink on clean black."""
    m = cv2.moments(image)
    xx, xy, yy = (m[name] / m["m00"] for name in ("mu20", "mu11", "mu02"))
    slant = 0.7 * max(-1, min(xy / (yy + 1 / 12), 1))
    width, height = (xx - 2 * slant * xy + slant**2 * yy + 1 / 12) ** 0.5, (yy + 1 / 12) ** 0.5
    step_x, step_y = (0.15 * (max(width, height) * side) ** 0.5 for side in (width, height))
    left, top, columns, lines = cv2.boundingRect(image)
    step = 1 if max(columns, lines) > 25 else max(columns, lines) / 28
    by_moments = [
        [step_x, slant * step_y, m["m10"] / m["m00"] - 14.5 * (step_x + slant * step_y)],
        [0, step_y, m["m01"] / m["m00"] - 14.5 * step_y],
    ]
    by_box = [[step, 0, left + (columns - 1 - 29 * step) // 2], [0, step, top + (lines - 1 - 29 * step) // 2]]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return [cv2.warpAffine(image, np.array(affine, float), (30, 30), flags=flags) for affine in (by_moments, by_box)]


def gradient_features(images: Array) -> Array:
    """What `frame-glyph` and `gradients` make, standardised."""
    framed = np.array([frames(image) for image in images], np.float32) / 255
    x, y = framed[..., 1:, 1:] - framed[..., :-1, :-1], framed[..., 1:, :-1] - framed[..., :-1, 1:]
    gain = 1 / (np.sqrt(x * x + y * y) + 0.3)
    x, y = x * gain, y * gain
    axes = [sign * along - abs(other) for along, other in ((x, y), (y, x)) for sign in (1, -1)]
    diagonals = [2**0.5 * np.minimum(a, b) for a in (x, -x) for b in (y, -y)]
    strengths = np.maximum(np.stack(axes + diagonals, 1), 0)
    tents = np.maximum(1 - abs((np.arange(29) + 0.5) * 7 / 29 - 0.5 - np.arange(7)[:, None]), 0).astype(np.float32)
    tents /= tents.sum(1, keepdims=True)
    features = np.sqrt(tents @ (strengths.reshape(-1, 29) @ tents.T).reshape(-1, 29, 7)).reshape(len(images), -1)
    features -= features.mean(1, keepdims=True)
    return np.asarray(features / np.linalg.norm(features, axis=1, keepdims=True))


def random_feature_olam(known: Array, labels: Array, unknown: Array) -> Array:
    """The `characters` pipeline in float32, with its ridge given."""
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (784, 5000))

    def features(images: Array) -> Array:
        with ThreadPoolExecutor() as pool:
            keys = np.concatenate(list(pool.map(gradient_features, np.array_split(images, len(images) // 50))))
        sums = keys @ signs
        return np.asarray(np.maximum(sums, 0, out=sums))

    hidden = features(known)
    gram = hidden.T @ hidden
    gram[np.diag_indices(5000)] += 0.06 * 2500
    weights = scipy.linalg.cho_solve(scipy.linalg.cho_factor(gram), hidden.T @ np.eye(10, dtype=np.float32)[labels])
    return np.asarray((features(unknown) @ weights).argmax(1))
