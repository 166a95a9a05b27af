"""Redraw the README's picture, docs/images/jobs.png, by running the three jobs on the drawn samples.

Needs a build in build/, Pillow and the DejaVu fonts.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parent.parent
TILE = 168
GAP = 10
MARGIN = 28
CAPTION = 34
INK, FAINT, BLUE, RED = "#1d2733", "#5f6c7b", "#2878b5", "#d1452e"

Record = dict[str, Any]
Tile = tuple[Path, str, str]  # a picture, its caption and the caption's colour


def answers(pipeline: str, training: Path, inputs: list[Path], folder: Path) -> list[Record]:
    engram, model = ROOT / "build/bin/engram", folder / f"{pipeline}.engram"
    subprocess.check_output([engram, "train", pipeline, training, "-o", model])
    lines = subprocess.check_output([engram, "run", model, *inputs, "-o", folder / pipeline, "--format", "jsonl"])
    return [json.loads(line) for line in lines.splitlines()]


def classified(folder: Path) -> list[Tile]:
    faces = [folder / f"people/test/{name}/6.png" for name in ("ana", "ben", "cleo", "dev")]
    records = answers("faces", folder / "people/train", faces, folder)
    return [(Path(record["path"]), record["label"] or "stranger", BLUE) for record in records]


def reconstructed(folder: Path) -> list[Tile]:
    faces = [folder / f"damaged/{name}.png" for name in ("gita", "finn")]
    tiles = []
    for record in answers("reconstruct", folder / "people/train", faces, folder):
        tiles += [(Path(record["path"]), "damaged", FAINT), (Path(record["files"]["reconstruction"]), "recalled", BLUE)]
    return tiles


def inspected(folder: Path) -> list[Tile]:
    parts = [folder / f"parts/test/{kind}/000.png" for kind in ("good", "scratch", "stain", "chip")]
    return [
        (Path(record["files"]["overlay"]), *(("anomalous", RED) if record["anomalous"] else ("good", BLUE)))
        for record in answers("parts", folder / "parts/train", parts, folder)
    ]


def panel(title: str, tiles: list[Tile]) -> Image.Image:
    picture = Image.new("RGB", (2 * TILE + GAP, 52 + 2 * (TILE + CAPTION)), "white")
    draw = ImageDraw.Draw(picture)
    draw.text((0, 4), title, INK, ImageFont.truetype("DejaVuSans-Bold.ttf", 28))
    for place, (path, caption, colour) in enumerate(tiles):
        x, y = place % 2 * (TILE + GAP), 52 + place // 2 * (TILE + CAPTION)
        image = Image.open(path).convert("RGB")
        top = (image.height - image.width) // 3
        square = image.crop((0, top, image.width, top + image.width))
        picture.paste(square.resize((TILE, TILE), Image.Resampling.LANCZOS), (x, y))
        draw.text((x + TILE // 2, y + TILE + 4), caption, colour, ImageFont.truetype("DejaVuSans.ttf", 19), "ma")
    return picture


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.check_call([ROOT / "build/bin/engram-draw-samples", scratch])
        jobs = {"Classify": classified, "Reconstruct": reconstructed, "Detect": inspected}
        panels = [panel(title, job(Path(scratch))) for title, job in jobs.items()]
    step = panels[0].width + 2 * MARGIN
    picture = Image.new("RGB", (len(panels) * step, panels[0].height + MARGIN), "white")
    for place, one in enumerate(panels):
        picture.paste(one, (MARGIN + place * step, MARGIN * 2 // 3))
    picture.save(ROOT / "docs/images/jobs.png", optimize=True)


if __name__ == "__main__":
    main()
