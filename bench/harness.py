"""What the benchmark rows share: timing Engram and its peers, and printing results."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "build" / "bin" / "engram"
DATA = Path(os.environ.get("ENGRAM_DATA", ROOT.parent / "shared" / "data"))
FASHION = Path("/usr/share/datasets/fashion-mnist")

# Peers choose their own BLAS kernel. Engram runs in the environment as it was found.
ENGRAM_ENVIRONMENT = dict(os.environ)
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)


@dataclass
class Run:
    """One whole Engram process."""

    seconds: float
    output: str

    def records(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.output.splitlines()]


def engram(*arguments: object, launcher: tuple[str, ...] = ()) -> Run:
    start = time.perf_counter()
    done = subprocess.run(
        [*launcher, PROGRAM, *map(str, arguments)], env=ENGRAM_ENVIRONMENT, capture_output=True, text=True, check=False
    )
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise RuntimeError(f"engram {arguments[0]} failed: {done.stderr}")
    return Run(seconds, done.stdout)


def peak_megabytes(scratch: Path, *arguments: object) -> tuple[Run, float]:
    """Runs Engram under GNU time, for its peak resident memory."""
    run = engram(*arguments, launcher=("/usr/bin/time", "-f", "%M", "-o", str(scratch / "peak")))
    return run, int((scratch / "peak").read_text()) * 1024 / 1e6


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(ours: Callable[[], object], peer: Callable[[], object], repeats: int = 5) -> tuple[float, float]:
    """Median seconds of each, taking turns so that both meet the same machine."""
    turns = []
    for _ in range(repeats):
        time.sleep(0.15)  # a peer's idle BLAS threads spin for a while
        turns.append((seconds(ours), seconds(peer)))
    return statistics.median(turn[0] for turn in turns), statistics.median(turn[1] for turn in turns)


def ratio(work: str, peer_name: str, ours: float, peer: float, target: float | None = None) -> None:
    goal = "" if target is None else f"target {target:g}x" + ("" if peer / ours >= target else ", missed")
    print(f"| {work} | {ours:.3g} s | {peer_name} {peer:.3g} s | {peer / ours:.1f}x | {goal} |", flush=True)


def figure(what: str, value: str) -> None:
    print(f"| {what} | {value} |", flush=True)


def image_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())
