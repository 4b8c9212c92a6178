"""Exact neighbours, plain and in the forms that scanpy and scib-metrics take."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from biogauge import _files
from biogauge._process import UsageError, run

if TYPE_CHECKING:
    from scib_metrics.nearest_neighbors import NeighborsResults

Distance = Literal["euclidean", "cosine"]


def neighbors(
    X: ArrayLike, k: int, *, distance: Distance = "euclidean", **options: object
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Returns the indices and distances of each row's k nearest rows: itself first, then by distance."""
    if sparse.issparse(X):
        raise UsageError("X is sparse; give an embedding such as obsm['X_pca'], or X.toarray()")
    points = np.asarray(X)
    if points.ndim != 2:
        raise UsageError(f"X must be a matrix of cells by dimensions, and has the shape {points.shape}")
    with _files.scratch() as folder:
        file, indices, distances = (folder / f"{name}.npy" for name in ("X", "indices", "distances"))
        np.save(file, points if points.dtype == np.float32 else points.astype(np.float64, copy=False))
        run(
            "knn",
            [file],
            options | {"neighbours": k, "distance": distance, "indices": indices, "distances": distances},
        )
        return np.load(indices), np.load(distances)


def scib_neighbors(X: ArrayLike, k: int, **options: Any) -> NeighborsResults:
    """For scib-metrics: ``Benchmarker.prepare(neighbor_computer=biogauge.scib_neighbors)``."""
    from scib_metrics.nearest_neighbors import NeighborsResults

    indices, distances = neighbors(X, k, **options)
    return NeighborsResults(indices=indices, distances=distances)


class NeighborsTransformer:
    """For scanpy: ``sc.pp.neighbors(adata, transformer=NeighborsTransformer(15))``.

    n_neighbors counts the cell itself, as scanpy's does.
    """

    def __init__(self, n_neighbors: int = 15, *, distance: Distance = "euclidean", **options: object) -> None:
        self._params: dict[str, Any] = {"n_neighbors": n_neighbors, "distance": distance, **options}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(self._params)

    def set_params(self, **params: object) -> NeighborsTransformer:
        self._params |= params
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> sparse.csr_matrix:
        """Returns the distances, each row in order of distance, with the cell first as an explicit zero."""
        options = self.get_params()
        indices, distances = neighbors(X, options.pop("n_neighbors"), **options)
        cells, k = indices.shape
        starts = np.arange(0, cells * k + 1, k)
        return sparse.csr_matrix((distances.ravel(), indices.ravel(), starts), shape=(cells, cells))
