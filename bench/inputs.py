"""The inputs of the races, each generated on first use and then kept."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, cast

import anndata
import numpy as np
import pandas as pd
import zarr
from zarr.codecs import ZstdCodec

SHAPES = ("atlas", "latent")
SIZES = (100_000, 300_000, 1_000_000)
STORES = ("plain.h5ad", "gzip.h5ad", "lzf.h5ad", "plain.zarr", "zstd.zarr")
REAL_BATCHES = {"ra_synovium": "batch", "cell_lines": "dataset", "covid_pbmc": "sample_id"}
TOOLS = [f"tool{i:02}" for i in range(20)]


@dataclass(frozen=True)
class Cells:
    """One embedding with its labels. Generated cells are in random order, so the first are a sample."""

    name: str
    count: int
    prefix: Path
    batch: str = "batch"

    @property
    def npy(self) -> str:
        return f"{self.prefix}.npy"

    @property
    def obs(self) -> str:
        return f"{self.prefix}.obs.tsv"

    @property
    def h5ad(self) -> str:
        return f"{self.prefix}.h5ad"

    def score(self, *flags: str) -> list[str]:
        """The command line that scores generated cells after integration."""
        columns = ["--batch", "batch", "--label", "cell_type"]
        return ["score", self.h5ad, "--embedding", "X_int", *columns, *flags]

    def __str__(self) -> str:
        return f"{self.name}, {self.count:,} cells"


@dataclass(frozen=True)
class Inputs:
    folder: Path
    make_atlas: Path
    scale: float = 1
    seed: int = 1

    def scaled(self, count: int) -> int:
        """The floor leaves every label of the generated cells some members."""
        return max(round(count * self.scale), min(count, 2_000))

    def cells(self, shape: str, count: int) -> Cells:
        count = self.scaled(count)
        cells = Cells(shape, count, self._path(f"{shape}-{count}"))

        def write(_: Path) -> None:
            if not self.make_atlas.is_file():
                sys.exit(f"{self.make_atlas} does not exist; name the generator of cells in MAKE_ATLAS.")
            arguments = [shape, str(count), str(cells.prefix), "--seed", str(self.seed)]
            subprocess.run([sys.executable, self.make_atlas, *arguments], check=True)

        self._made(cells.prefix, write)
        return cells

    def real(self, folder: Path) -> Cells:
        """A real set, in the same files as generated cells, so that no side parses more text."""
        points = pd.read_csv(folder / "pca.tsv.gz", sep="\t", index_col=0)
        cells = Cells(folder.name, len(points), self._path(folder.name), REAL_BATCHES[folder.name])
        np.save(cells.npy, np.ascontiguousarray(points, dtype=np.float32))
        obs = pd.read_csv(folder / "meta.tsv.gz", sep="\t", index_col=0)
        obs.loc[points.index, [cells.batch]].to_csv(cells.obs, sep="\t", index_label="cell")
        return cells

    def store(self, cells: Cells, kind: str) -> Path:
        """The cells as an AnnData store of one of the kinds in STORES."""
        codec, _, container = kind.partition(".")

        def write(path: Path) -> None:
            data = anndata.read_h5ad(cells.h5ad)
            if container == "h5ad":
                data.write_h5ad(
                    path, compression=None if codec == "plain" else cast(Literal["gzip", "lzf"], codec)
                )
            else:
                compressors = None if codec == "plain" else ZstdCodec()
                root = zarr.open_group(path, mode="w")
                anndata.io.write_elem(root, "/", data, dataset_kwargs={"compressors": compressors})

        return self._made(Path(f"{cells.prefix}.{kind}"), write)

    def labelings(self, rows: int) -> Path:
        """Two int32 labelings of 30 classes that mostly agree, one after the other."""

        def write(path: Path) -> None:
            rng = np.random.default_rng(self.seed)
            labels = rng.integers(30, size=(2, rows), dtype=np.int32)
            labels[1] = np.where(rng.random(rows) < 0.8, labels[0], labels[1])
            labels.tofile(path)

        return self._made(self._path(f"labelings-{rows}.int32"), write)

    def columns(self, rows: int, decimals: int) -> Path:
        """Two correlated float64 columns, one after the other."""
        path = self._path(f"columns-{rows}-{decimals}.float64")
        return self._made(path, lambda path: self._correlated(2, rows).round(decimals).tofile(path))

    def predictors(self, rows: int) -> Path:
        """A CSV table with a column for each of TOOLS."""

        def write(path: Path) -> None:
            scores = self._correlated(len(TOOLS), rows).T
            np.savetxt(path, scores, fmt="%.6f", delimiter=",", header=",".join(TOOLS), comments="")

        return self._made(self._path(f"predictors-{rows}.csv"), write)

    def _correlated(self, columns: int, rows: int) -> np.ndarray:
        rng = np.random.default_rng(self.seed)
        return rng.standard_normal(rows) + rng.standard_normal((columns, rows))

    def _path(self, name: str) -> Path:
        folder = self.folder / f"seed{self.seed}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder / name

    @staticmethod
    def _made(path: Path, write: Callable[[Path], None]) -> Path:
        done = Path(f"{path}.done")  # so that an interrupted write is begun again
        if not done.exists():
            print(f"  generating {path.name}", file=sys.stderr)
            write(path)
            done.touch()
        return path
