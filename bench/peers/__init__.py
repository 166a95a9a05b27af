"""Runs this folder's scripts in the PyTorch environment, which is installed on first use (several gigabytes)."""

import json
import os
import subprocess
from typing import Any

from harness import ROOT


def torch_peer(script: str, *arguments: object) -> Any:
    """The JSON that the script prints last. ENGRAM_TORCH_PYTHON names an interpreter that already has the peers."""
    python = os.environ.get("ENGRAM_TORCH_PYTHON")
    if python is None:
        install = "source tools/setup.sh && python_environment build/python/torch bench/peers/requirements.txt"
        subprocess.run(["bash", "-c", install], cwd=ROOT, check=True)
        python = str(ROOT / "build" / "python" / "torch" / "bin" / "python")
    command = [python, str(ROOT / "bench" / "peers" / script), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{script} failed: {done.stderr}")
    return json.loads(done.stdout.splitlines()[-1])
