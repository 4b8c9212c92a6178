"""Seeded values to store, and the digest by which the Go tests compare them."""

import hashlib
import itertools
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

# For each file, each element's digest, or "refuse" and a word that its error must hold.
Expected = dict[str, dict[str, str]]

NUMBER_TYPES = [
    "?",
    "i1",
    "u1",
    *map("".join, itertools.product("<>", ["i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"])),
]

rng = np.random.default_rng(5)


def numbers(shape: tuple[int, ...], dtype: str = "<f4") -> np.ndarray:
    """Return values that compress, so that no filter declines them."""
    return (rng.integers(-6, 7, shape) * 1.25).astype(dtype)


def extremes(dtype: str) -> np.ndarray:
    kind = np.dtype(dtype).kind
    if kind == "f":
        info = np.finfo(dtype)
        return np.array([info.min, info.smallest_subnormal, -0.1, np.nan, np.inf, 1], dtype).reshape(3, 2)
    low, high = (0, 1) if kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return np.array([low, high, 0, 1, high // 3, low // 3], dtype).reshape(3, 2)


def words(count: int) -> np.ndarray:
    return np.array([f"cell{i}" + "é" * (i % 3) if i % 7 else "" for i in range(count)], object)


def digest(values: Any) -> str:
    """Return the shape and a hash: of numbers as float64 with one NaN, or of texts each ended by a zero byte."""
    values = np.asarray(values)
    if values.dtype.kind in "biuf":
        floats = values.astype("<f8")
        data = np.where(np.isnan(floats), np.nan, floats).tobytes()
    else:
        data = b"".join((v if isinstance(v, bytes) else v.encode()) + b"\0" for v in values.flat)
    return f"[{' '.join(map(str, values.shape))}] {hashlib.sha256(data).hexdigest()[:16]}"


def digests(path: str, values: np.ndarray) -> dict[str, str]:
    """Return an array's digest or, for records, that of each field as PATH#FIELD."""
    if values.dtype.names:
        return {f"{path}#{name}": digest(values[name]) for name in values.dtype.names}
    return {path: digest(values)}


@contextmanager
def zarr_folder(target: Path, compression: int = zipfile.ZIP_DEFLATED) -> Iterator[Path]:
    """Give a folder to write a store in. If target ends in .zip, the folder is zipped to it afterwards."""
    if target.suffix != ".zip":
        yield target
        return
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(target, "w") as archive:
        yield Path(folder)
        for path in sorted(Path(folder).rglob("*")):
            if path.is_file():
                archive.writestr(
                    zipfile.ZipInfo(str(path.relative_to(folder))), path.read_bytes(), compression
                )
