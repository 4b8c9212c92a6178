"""Scores of embeddings."""

import functools
import importlib

import numpy as np
import pandas as pd

from peers.clock import Timing, fastest, once

# The rows of the Benchmarker's table that biogauge names otherwise.
SCIB_NAMES = {
    "nmi_ari_cluster_labels_kmeans_nmi": "kmeans_nmi",
    "nmi_ari_cluster_labels_kmeans_ari": "kmeans_ari",
    "clisi_knn": "clisi",
    "ilisi_knn": "ilisi",
    "kbet_per_label": "kbet_label",
}


def silhouette(file: str, obs: str, queries: int) -> Timing:
    """The body of silhouette_samples, which cannot itself be asked for some rows only."""
    from sklearn.metrics import pairwise_distances_chunked
    from sklearn.metrics.cluster._unsupervised import _silhouette_reduce

    points = np.load(file)
    labels, _ = pd.factorize(pd.read_csv(obs, sep="\t")["cell_type"])
    sizes = np.bincount(labels)
    reduce = functools.partial(_silhouette_reduce, labels=labels, label_freqs=sizes)
    seconds, chunks = fastest(
        lambda: list(pairwise_distances_chunked(points[:queries], points, reduce_func=reduce))
    )
    own, other = map(np.concatenate, zip(*chunks, strict=True))
    own /= sizes[labels[:queries]] - 1
    widths = np.nan_to_num((other - own) / np.maximum(own, other))
    return Timing(seconds * len(points) / queries, queries < len(points), arrays={"cells": widths})


def lisi(package: str, file: str, obs: str, batch: str, threads: int) -> Timing:
    compute = importlib.import_module(package).compute_lisi
    points, columns = np.load(file).astype(np.float64), pd.read_csv(obs, sep="\t")
    options = {"n_threads": threads} if package == "fastlisi" else {}
    seconds, values = fastest(lambda: compute(points, columns, [batch], perplexity=30, **options))
    return Timing(seconds, arrays={"cells": values[:, 0]})


def benchmarker(file: str, threads: int) -> Timing:
    """numba compiles before the clock starts. JAX compiles for each new shape, so that is part of a run."""
    import anndata
    import jax.monitoring
    from scib_metrics.benchmark import Benchmarker
    from scib_metrics.nearest_neighbors import pynndescent

    data = anndata.read_h5ad(file)
    few = data[:1_000].copy()
    pynndescent(few.obsm["X_int"], n_neighbors=90, n_jobs=threads).knn_graph_connectivities  # noqa: B018
    values = {"compiling": 0.0}

    def count_compiling(event: str, duration_secs: float, **_: object) -> None:
        if event.startswith("/jax/core/compile/"):
            values["compiling"] += duration_secs

    jax.monitoring.register_event_duration_secs_listener(count_compiling)
    table = Benchmarker(
        data,
        "batch",
        "cell_type",
        ["X_int"],
        pre_integrated_embedding_obsm_key="X_pca",
        n_jobs=threads,
        progress_bar=False,
    )
    seconds, _ = once(table.benchmark)
    for name, value in table.get_results(clean_names=False).loc["X_int"].items():
        values[SCIB_NAMES.get(name, name)] = float(value)
    return Timing(seconds, values=values)
