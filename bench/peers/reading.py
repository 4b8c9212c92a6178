"""Reading AnnData stores with the libraries that write them."""

from typing import Any

import h5py
import numpy as np
import zarr

from peers.clock import Timing, fastest


def embedding_and_labels(file: str) -> Timing:
    def read() -> list[np.ndarray]:
        root: Any = h5py.File(file) if file.endswith(".h5ad") else zarr.open_group(file, mode="r")
        parts = [f"obs/{name}/{part}" for name in ("batch", "cell_type") for part in ("categories", "codes")]
        return [root[name][...] for name in ["obsm/X_int", *parts]]

    seconds, (points, _, batches, _, labels) = fastest(read)
    values = {
        "magnitude": float(sum(np.abs(block).sum(dtype=np.float64) for block in np.array_split(points, 100))),
        "batch": int(np.bincount(batches).max()),
        "cell_type": int(np.bincount(labels).max()),
    }
    return Timing(seconds, values=values)
