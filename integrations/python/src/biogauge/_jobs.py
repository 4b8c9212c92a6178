"""The commands that give results. Each returns one row for each value; see wide()."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from biogauge import _files, _results
from biogauge._process import UsageError, listed, run

if TYPE_CHECKING:
    from anndata import AnnData

File = str | os.PathLike[str]
Names = str | Sequence[str]


def _job(command: str, inputs: list[Path], folder: Path, options: dict[str, object]) -> pd.DataFrame:
    for flag in ("format", "output", "shard"):
        if flag in options:
            raise UsageError(f"{flag} is for the command line; here the results come back as a data frame")
    output = folder / "results.json"
    run(command, inputs, options | {"format": "json", "output": output})
    return _results.read(output)


def _names(value: object) -> list | None:
    """A value for a flag that takes a list, so that a comma in one name does not split it."""
    return listed(value) or None


def score(
    data: AnnData | File | Sequence[File],
    *,
    batch: str | None = None,
    label: str | None = None,
    embeddings: Names | None = None,
    before: str | None = None,
    metrics: Names | None = None,
    graph: str | None = None,
    per_cell: bool | File = False,
    **options: object,
) -> pd.DataFrame:
    """Scores embeddings for batch mixing and for keeping cell types apart.

    embeddings are keys of obsm; the default is all the dense ones. before names the one
    before integration; the default is X_pca. per_cell=True puts each cell's scores into
    data.obs, as columns such as "X_pca:lisi_batch"; a path writes them to that file.
    """
    if per_cell is True and not _files.is_anndata(data):
        raise UsageError("per_cell=True fills the obs of an AnnData; with files, give it a path to write")
    with _files.scratch() as folder:
        if _files.is_anndata(data):
            keys = _embeddings_needed(data, embeddings, before, graph, "report" in options)
            inputs = [_files.slim_h5ad(data, folder, listed(batch) + listed(label), keys, listed(graph))]
        else:
            inputs = _files.paths(data)
        cells = folder / "cells.tsv"
        options |= {"batch": batch, "label": label, "embedding": _names(embeddings), "before": before}
        options |= {"metrics": metrics, "graph": graph, "per_cell": cells if per_cell is True else per_cell}
        results = _job("score", inputs, folder, options)
        if per_cell is True and _files.is_anndata(data):
            _add_to_obs(data, cells)
        return results


def _embeddings_needed(
    data: AnnData, embeddings: Names | None, before: str | None, graph: str | None, plotted: bool
) -> list[str]:
    dense = _files.dense_embeddings(data)
    if embeddings is None:
        return [] if graph else dense
    implied = [key for key in dense if key == "X_pca" or (plotted and np.shape(data.obsm[key])[1] == 2)]
    return listed(embeddings) + listed(before) + implied


def _add_to_obs(data: AnnData, cells: Path) -> None:
    table = pd.read_csv(cells, sep="\t", index_col=0)
    for name, values in table.items():
        data.obs[name] = values.to_numpy()


def clusters(
    data: AnnData | pd.DataFrame | File,
    *,
    pred: Names,
    truth: str | None = None,
    embedding: str | None = None,
    **options: object,
) -> pd.DataFrame:
    """Compares each clustering in pred with the true labels, and judges it in an embedding if one is named."""
    columns = listed(truth) + listed(pred)
    with _files.scratch() as folder:
        if _files.is_anndata(data):
            file = _files.slim_h5ad(data, folder, columns, listed(embedding))
        else:
            file = _files.table(data, folder / "table.tsv", () if embedding else columns)
        options |= {"truth": truth, "pred": _names(pred), "embedding": embedding}
        return _job("clusters", [file], folder, options)


def bulk(
    data: AnnData | File | Sequence[File],
    bulk: pd.DataFrame | File,
    *,
    label: str,
    layers: Names | None = None,
    counts: bool = False,
    **options: object,
) -> pd.DataFrame:
    """Correlates each label's expression with bulk RNA-seq, a table of genes by labels.

    layers are keys of data.layers, "raw", or "X", the default. counts=True normalises them first.
    """
    with _files.scratch() as folder:
        if _files.is_anndata(data):
            inputs = [_files.slim_h5ad(data, folder, [label], layers=listed(layers) or ["X"])]
        else:
            inputs = _files.paths(data)
        reference = _files.table(bulk, folder / "bulk.tsv", index="gene")
        options |= {"bulk": reference, "label": label, "layer": _names(layers), "counts": counts}
        return _job("bulk", inputs, folder, options)


def agree(
    data: pd.DataFrame | File,
    *,
    tools: Names | None = None,
    lower: Names | None = None,
    spec: File | None = None,
    by: str | None = None,
    **options: object,
) -> pd.DataFrame:
    """Measures how far each pair of variant-effect predictors agree.

    lower lists the tools for which a lower score is more damaging.
    """
    return _predictor_job("agree", data, tools, lower, spec, options | {"by": by})


def accuracy(
    data: pd.DataFrame | File,
    *,
    truth: str | None = None,
    damaging: object = None,
    benign: object = None,
    tools: Names | None = None,
    lower: Names | None = None,
    spec: File | None = None,
    by: str | None = None,
    **options: object,
) -> pd.DataFrame:
    """Judges predictors against known effects. damaging and benign list values of the truth column."""
    options |= {"truth": truth, "damaging": _names(damaging), "benign": _names(benign), "by": by}
    return _predictor_job("accuracy", data, tools, lower, spec, options)


def _predictor_job(
    command: str,
    data: pd.DataFrame | File,
    tools: Names | None,
    lower: Names | None,
    spec: File | None,
    options: dict[str, object],
) -> pd.DataFrame:
    with _files.scratch() as folder:
        options |= {"tools": _names(tools), "lower": _names(lower), "spec": spec}
        return _job(command, [_files.table(data, folder / "table.tsv")], folder, options)
