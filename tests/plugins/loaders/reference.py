"""Print reference.tsv: figures of each file in a folder of formats, as Pillow, tifffile, pydicom and nibabel read it.

Usage: python reference.py ../shared/data/formats > reference.tsv
"""

import sys
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import tifffile
from PIL import Image, ImageOps, ImageSequence


def dicom_frames(path: Path) -> list[np.ndarray]:
    # pydicom has no JPEG-LS codec of its own. That file is a lossless copy of another.
    dataset = pydicom.dcmread(str(path).replace("_jpeg_ls_lossless", ""))
    pixels = dataset.pixel_array
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        pixels = pydicom.pixels.apply_color_lut(pixels, dataset)
    pixels = pydicom.pixels.apply_modality_lut(pixels, dataset) * float(dataset.get("DoseGridScaling", 1))
    return list(pixels) if dataset.get("NumberOfFrames", 1) > 1 else [pixels]


def nifti_slices(path: Path) -> list[np.ndarray]:
    values = nibabel.as_closest_canonical(nibabel.load(path)).get_fdata()
    stack = values.reshape((*values.shape[:2], -1), order="F")
    return list(stack[::-1, ::-1].T)


def picture(page: Image.Image, path: Path) -> np.ndarray:
    upright = ImageOps.exif_transpose(page)
    if upright.mode.startswith("I"):
        grey = np.asarray(upright)
        white = 4095 if path.name.startswith("12bit") else 65535
        return np.where(grey == page.info.get("transparency"), 1, grey / white)
    rgba = np.asarray(upright.convert("RGBA")) / 255
    return rgba[..., :3] * rgba[..., 3:] + 1 - rgba[..., 3:]


def images(path: Path) -> list[np.ndarray]:
    """Medical images in their own units; pictures on white, with white as 1."""
    if path.parent.name == "dicom":
        return dicom_frames(path)
    if path.parent.name == "nifti":
        return nifti_slices(path)
    if path.name == "skimage_multipage_rgb.tif":  # planes of 64-bit floats, which Pillow cannot open
        return list(np.moveaxis(tifffile.imread(path), 1, -1))
    return [picture(page, path) for page in ImageSequence.Iterator(Image.open(path))]


def main() -> None:
    root = Path(sys.argv[1])
    print("file\timages\theight\twidth\tmean\tsigned_mean")
    for path in sorted(root.glob("*/*")):
        if path.name.startswith("LICENSE"):
            continue
        pages = [np.atleast_3d(image) for image in images(path)]
        values = np.nan_to_num(np.concatenate([np.repeat(page, 3 // page.shape[2]) for page in pages]))
        signs = (np.arange(values.size, dtype=np.uint64) ** 2 % 1009 % 2) * 2.0 - 1
        figures = f"{values.mean():.7g}\t{values @ signs / values.size**0.5:.7g}"
        print(path.relative_to(root), len(pages), *pages[0].shape[:2], figures, sep="\t")


if __name__ == "__main__":
    main()
