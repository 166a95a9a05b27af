"""The share of each headline row that the machine's limits account for: decoding, start-up and the products' peak."""

import ctypes
import ctypes.util
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import DATA, FASHION, engram, figure, image_files, seconds


def best(work: Callable[[], object], repeats: int = 5) -> float:
    return min(seconds(work) for _ in range(repeats))


def peak_operations() -> float:
    """Per second, of oneDNN's 8-bit product on all cores."""
    side = 3072
    a, b, c = np.ones((side, side), np.uint8), np.ones((side, side), np.int8), np.zeros((side, side), np.int32)
    gemm = ctypes.CDLL(ctypes.util.find_library("dnnl")).dnnl_gemm_u8s8s32
    size, real, plain = ctypes.c_int64(side), ctypes.c_float, ctypes.c_char(b"N")
    left, right, out = (ctypes.c_void_p(matrix.ctypes.data) for matrix in (a, b, c))
    layout = (plain, plain, ctypes.c_char(b"F"), size, size, size)
    offset = ctypes.byref(ctypes.c_int32(0))
    time = best(lambda: gemm(*layout, real(1), left, size, 0, right, size, 0, real(0), out, size, offset))
    if c[0, 0] != side:
        raise RuntimeError("oneDNN's product failed")
    return 2 * side**3 / time


def inflating(path: Path) -> float:
    """Seconds for libdeflate; a gzip stream takes one core."""
    library = ctypes.CDLL(ctypes.util.find_library("deflate"))
    library.libdeflate_alloc_decompressor.restype = ctypes.c_void_p
    inflater = ctypes.c_void_p(library.libdeflate_alloc_decompressor())
    packed = path.read_bytes()
    out = ctypes.create_string_buffer(int.from_bytes(packed[-4:], "little"))
    sizes = ctypes.c_size_t(len(packed)), ctypes.c_size_t(len(out))
    return best(lambda: library.libdeflate_gzip_decompress(inflater, packed, sizes[0], out, sizes[1], None))


def run(scratch: Path, part: str) -> None:
    model, yale, orl = scratch / "model.engram", DATA / "yaleb" / "test", DATA / "orl"
    train, test = FASHION / "train-images-idx3-ubyte.gz", FASHION / "t10k-images-idx3-ubyte.gz"
    peak, start = peak_operations(), best(lambda: engram("--version"))
    figure(f"8-bit peak on {os.cpu_count()} cores; start-up", f"{peak / 1e9:.0f} GOP/s; {1000 * start:.1f} ms")

    def row(name: str, floors: dict[str, float], *commands: tuple[object, ...]) -> None:
        time = best(lambda: [engram(*command) for command in commands], 3)
        figure(name, ", ".join(f"{floor} {100 * least / time:.0f}%" for floor, least in floors.items()))

    def decoding(folder: Path) -> float:
        engram("train", "olam", orl / "train" / "s1", "-o", model, "--set", "digitize.width=2")
        return best(lambda: engram("run", model, folder))

    floors = {"decoding": decoding(yale), "product": len(image_files(yale)) ** 2 * 168 * 192 / peak}
    row("`projection` on yaleb/test", floors, ("train", "projection", yale, "-o", model))
    floors = {"inflating": inflating(train), "product": 60_000 * 784**2 / peak}
    row("`olam` on Fashion-MNIST", floors, ("train", "olam", train, "-o", model))
    floors = {"start-up and decoding": decoding(orl / "train") + decoding(orl / "test")}
    row("`faces` on orl", floors, ("train", "faces", orl / "train", "-o", model), ("run", model, orl / "test"))
    row("One photo, cold", {"start-up": start}, ("run", model, image_files(orl / "test")[0]))
    floors = {"products": (60_000 * 5000**2 + 2 * 70_000 * 784 * 5000) / peak}
    row("`characters` on Fashion-MNIST", floors, ("train", "characters", train, "-o", model), ("run", model, test))
