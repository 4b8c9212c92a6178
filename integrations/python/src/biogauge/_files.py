"""Hands data in memory to the binary, through a temporary folder."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
import pandas as pd

from biogauge._process import UsageError, listed

if TYPE_CHECKING:
    from anndata import AnnData


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="biogauge-") as folder:
        yield Path(folder)


def is_anndata(data: object) -> TypeGuard[AnnData]:
    return hasattr(data, "obsm")


def paths(data: object) -> list[Path]:
    files = listed(data)
    if isinstance(data, pd.DataFrame) or not all(isinstance(file, str | os.PathLike) for file in files):
        raise TypeError(
            f"cannot take a {type(data).__name__} here; give a path, or put the data in an AnnData"
        )
    return [Path(file).expanduser() for file in files]


def table(data: object, path: Path, columns: Sequence[str] = (), index: str | None = None) -> Path:
    """Writes a data frame, or only the columns given; a path stays as it is."""
    if not isinstance(data, pd.DataFrame):
        return paths([data])[0]
    frame = pd.DataFrame(_chosen(data, columns, "column")) if columns else data
    # convert_dtypes writes 1, not 1.0, in a column of whole numbers with gaps.
    frame.convert_dtypes().to_csv(path, sep="\t", na_rep="NA", index=index is not None, index_label=index)
    return path


def dense_embeddings(data: AnnData) -> list[str]:
    return [key for key, value in data.obsm.items() if _is_dense_and_numeric(value)]


def _is_dense_and_numeric(value: object) -> bool:
    if isinstance(value, pd.DataFrame):
        return all(dtype.kind in "iuf" for dtype in value.dtypes)
    return isinstance(value, np.ndarray) and value.dtype.kind in "iuf"


def _writable(column: pd.Series) -> pd.Series:
    """Spells out the groups that AnnData cannot write, such as dates, intervals and mixed types."""
    groups = column.astype("category")
    if groups.cat.categories.dtype.kind in "biuf":
        return column
    return groups.map(str, na_action="ignore").astype("category")


def slim_h5ad(
    data: AnnData,
    folder: Path,
    columns: Sequence[str],
    embeddings: Sequence[str] = (),
    graphs: Sequence[str] = (),
    layers: Sequence[str] = (),
) -> Path:
    """Writes only the parts that a job needs. In AnnData's own format, they score as the whole file would."""
    from anndata import AnnData

    # Cells are matched by position here, so repeated names need not stop the job.
    names = data.obs_names if data.obs_names.is_unique else map(str, range(data.n_obs))
    groups = {
        name: _writable(column).array for name, column in _chosen(data.obs, columns, "column of obs").items()
    }
    obs = pd.DataFrame(groups, index=pd.Index(list(names), dtype=object))
    obsm = {
        key: x.set_axis(obs.index).rename(columns=str) if isinstance(x, pd.DataFrame) else x
        for key, x in _chosen(data.obsm, embeddings, "embedding").items()
    }
    raw = data.raw if "raw" in layers and "raw" not in data.layers else None
    stored = [layer for layer in layers if layer != "X" and (layer != "raw" or raw is None)]
    slim = AnnData(
        X=data.X if "X" in layers else None,
        obs=obs,
        var=pd.DataFrame(index=data.var_names) if layers else None,
        obsm=obsm,
        obsp=_chosen(data.obsp, graphs, "graph"),
        layers=_chosen(data.layers, stored, "layer"),
        raw=None if raw is None else {"X": raw.X, "var": pd.DataFrame(index=raw.var_names)},
    )
    path = folder / "adata.h5ad"
    slim.write_h5ad(path)
    return path


def _chosen(parts: Mapping[str, Any] | pd.DataFrame, keys: Sequence[str], kind: str) -> dict[str, Any]:
    for key in keys:
        if key not in parts:
            # AnnData lists X among the layers, as None.
            names = ", ".join("X" if name is None else str(name) for name in parts)
            raise UsageError(f"no {kind} is named {key!r}; there are: {names}")
    return {key: parts[key] for key in keys}
