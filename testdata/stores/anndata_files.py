"""AnnData files: today's layout in each container, the layouts of versions 0.6 and 0.7, and a damaged file."""

from pathlib import Path
from typing import Any

import anndata
import h5py
import numpy as np
import pandas as pd
from samples import Expected, digest, numbers, rng, zarr_folder
from scipy import sparse


def counts(rows: int, cols: int) -> np.ndarray:
    values = rng.poisson(0.4, (rows, cols)).astype(np.float32)
    values[1], values[:, 2], values[-1] = 0, 0, 0
    return values


def make_data(cells: int, genes: int) -> anndata.AnnData:
    def cycle(*values: Any) -> list[Any]:
        return [values[i % len(values)] for i in range(cells)]

    obs = pd.DataFrame(
        {
            "label": pd.Categorical(cycle("T", "B", None, "é"), ["unused", "T", "B", "é"]),
            "dose": pd.Categorical(cycle(0.1, 2.5)),
            "note": pd.array(cycle("a", None, "b c"), "string"),
            "score": cycle(0.5, np.nan, -3.25),
            "count": pd.array(cycle(3, None, -1), "Int32"),
            "huge": cycle(2**60, 2**60 + 1),
            "flag": pd.array(cycle(True, None, False), "boolean"),
        },
        index=pd.Index([f"cell{i}" for i in range(cells)], name="barcode"),
    )
    var = pd.DataFrame(index=[f"gene{i}" for i in range(genes)])
    data = anndata.AnnData(sparse.csr_matrix(counts(cells, genes)), obs=obs, var=var)
    data.layers["dense"] = counts(cells, genes)
    data.layers["columns"] = sparse.csc_matrix(counts(cells, genes).astype(np.int64))
    data.obsm["X_pca"] = rng.normal(size=(cells, 3))
    data.obsm["far"] = 1e9 + numbers((cells, 2), "<f8")
    data.obsm["frame"] = pd.DataFrame({"x": numbers((cells,)), "y": np.arange(cells)}, index=obs.index)
    if cells < 5000:
        data.obsm["sparse"] = sparse.csr_matrix(counts(cells, 4))
        data.obsp["distances"] = sparse.csr_matrix(counts(cells, cells))
    return data


def write_old(path: Path, version: str) -> None:
    """Write by hand what no current anndata can."""
    names, codes = np.array([b"c0", b"c1", b"c2", b"c3"]), np.array([1, 0, -1, 1], "i1")
    genes, levels, matrix = (
        np.array([b"g0", b"g1", b"g2"]),
        np.array([b"B", b"T"]),
        sparse.csr_matrix(counts(4, 3)),
    )
    with h5py.File(path, "w") as file:
        for part in ["data", "indices", "indptr"]:
            file[f"X/{part}"] = getattr(matrix, part)
        if version == "0.6":
            file["X"].attrs.update({"h5sparse_format": "csr", "h5sparse_shape": matrix.shape})
            file["obs"] = np.rec.fromarrays([names, codes], dtype=[("index", "S2"), ("label", "i1")])
            file["var"] = np.rec.fromarrays([genes], dtype=[("index", "S2")])
            file["obsm"] = np.rec.fromarrays([numbers((4, 2))], dtype=[("X_pca", "<f4", (2,))])
            file["uns/label_categories"] = levels
            return
        file["X"].attrs.update(
            {"encoding-type": "csr_matrix", "encoding-version": "0.1.0", "shape": matrix.shape}
        )
        texts = {"obs/_index": names, "var/_index": genes, "obs/__categories/label": levels}
        for key, values in texts.items():
            file.create_dataset(key, data=values.astype(object), dtype=h5py.string_dtype())
        file["obs/label"] = codes
        file["obs/label"].attrs["categories"] = file["obs/__categories/label"].ref
        for frame, columns in {"obs": ["label"], "var": []}.items():
            encoding = {"encoding-type": "dataframe", "encoding-version": "0.1.0"}
            file[frame].attrs.update({"_index": "_index", "column-order": columns, **encoding})


def write_damaged(path: Path) -> dict[str, str]:
    make_data(6, 4).write_h5ad(path)
    with h5py.File(path, "r+") as file:
        del file["obs/score"], file["obs/huge"], file["obsm"], file["obsp"]
        file["obs/label/codes"][2] = 9
        file["obs/score"] = [1.0]
        file["X/indices"][0] = 4
        file["layers/columns/indptr"][1] = 1000
        file["obsm/short"] = np.zeros((5, 2))
        file.create_dataset("obsm/vast", (6, 2**30), "<f4", chunks=(1, 1000))
    causes = {
        "obs/label": "code 9",
        "obs/score": "index has 6",
        "obs/huge": "missing",
        "layers/X": "outside the matrix",
        "layers/columns": "does not rise",
        "obsm/short": "6 cells",
        "obsm/vast": "memory",
    }
    return {key: f"refuse {cause}" for key, cause in causes.items()}


def read_back(data: anndata.AnnData) -> dict[str, str]:
    expected = {"obs": digest(list(data.obs_names)), "var": digest(list(data.var_names))}
    for name, column in data.obs.items():
        expected[f"obs/{name}"] = digest(
            ["" if pd.isna(value) else str(value) for value in column.astype(object)]
        )
    for section, matrices in {
        "layers": {**data.layers, "X": data.X},
        "obsm": data.obsm,
        "obsp": data.obsp,
    }.items():
        for name, matrix in matrices.items():
            if name is not None:  # newer versions list X among the layers, as None
                expected[f"{section}/{name}"] = digest(
                    matrix.toarray() if sparse.issparse(matrix) else matrix
                )
    return expected


def write_anndata_files(folder: Path, large: bool) -> Expected:
    anndata.settings.allow_write_nullable_strings = True
    data = make_data(140_000, 30) if large else make_data(12, 5)
    expected = {"damaged.h5ad": write_damaged(folder / "damaged.h5ad")}
    with h5py.File(folder / "today.h5ad", "w", libver="latest") as file:
        anndata.io.write_elem(file, "/", data, dataset_kwargs={"compression": "gzip"} if large else {})
    for version in ["0.6", "0.7"]:
        write_old(folder / f"version{version}.h5ad", version)
    for name in ["today.h5ad", "version0.6.h5ad", "version0.7.h5ad"]:
        expected[name] = read_back(anndata.read_h5ad(folder / name))
    for zarr_version, name in {
        2: "today_v2.zarr.zip",
        3: "today_v3.zarr" + ("" if large else ".zip"),
    }.items():
        anndata.settings.zarr_write_format = zarr_version
        with zarr_folder(folder / name) as path:
            data.write_zarr(path)
            expected[name] = read_back(anndata.read_zarr(path))
    return expected
