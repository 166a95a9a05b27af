"""Puts what the `embed` transform needs into a folder: DINOv2-small as ONNX, and the ONNX Runtime library."""

import argparse
import hashlib
import importlib.metadata
import sys
from pathlib import Path

from dinov2_onnx import export
from huggingface_hub import hf_hub_download
from safetensors.numpy import load

REPOSITORY = "facebook/dinov2-small"
WEIGHTS_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"

# Files of the onnxruntime package, and their names in the folder.
RUNTIME_FILES = {
    "onnxruntime/capi/libonnxruntime.so.*": "libonnxruntime.so",
    "onnxruntime/LICENSE": "onnxruntime-LICENSE",
    "onnxruntime/ThirdPartyNotices.txt": "onnxruntime-ThirdPartyNotices.txt",
}


def replace(path: Path, content: bytes) -> None:
    """Writes all or nothing, and leaves a running program its old copy."""
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(content)
    partial.replace(path)


def fetch_network(folder: Path) -> None:
    weights = Path(hf_hub_download(REPOSITORY, "model.safetensors")).read_bytes()
    if hashlib.sha256(weights).hexdigest() != WEIGHTS_SHA256:
        sys.exit(f"{REPOSITORY}: the weights are not the expected ones. Clear the Hugging Face cache and try again.")
    replace(folder / "dinov2-small.onnx", export(load(weights)).SerializeToString())


def copy_runtime(folder: Path) -> None:
    installed = importlib.metadata.files("onnxruntime") or []
    for pattern, name in RUNTIME_FILES.items():
        (source,) = (file for file in installed if file.match(pattern))
        replace(folder / name, source.read_binary())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    copy_runtime(folder)
    fetch_network(folder)
    print(f"dinov2-small (Meta AI, Apache 2.0) and ONNX Runtime (Microsoft, MIT) are in {folder}")


if __name__ == "__main__":
    main()
