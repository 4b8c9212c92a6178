"""Generate a small study, and record what scib-metrics' Benchmarker says of it.

Run with scib-metrics installed: python make_answers.py
"""

import json
from importlib.metadata import version
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import scib_metrics
from scib_metrics.benchmark import Benchmarker
from scib_metrics.nearest_neighbors import NeighborsResults
from scipy.spatial.distance import cdist

HERE = Path(__file__).parent
DIMS, BATCHES = 6, 3
# Cells and batches of each label. All have over 100 cells, since a smaller label
# changes how many eigenvectors scib-metrics takes for the labels after it.
LABELS = {"a": (330, 3), "b": (220, 3), "c": (130, 2), "d": (120, 1)}
NAMES = {
    "nmi_ari_cluster_labels_kmeans_nmi": "kmeans_nmi",
    "nmi_ari_cluster_labels_kmeans_ari": "kmeans_ari",
    "clisi_knn": "clisi",
    "ilisi_knn": "ilisi",
    "kbet_per_label": "kbet_label",
    "Bio conservation": "bio_conservation",
    "Batch correction": "batch_correction",
    "Total": "total",
}


def generate() -> anndata.AnnData:
    rng = np.random.default_rng(7)
    label = np.concatenate([np.full(cells, t) for t, (cells, _) in enumerate(LABELS.values())])
    batch = np.concatenate([rng.integers(batches, size=cells) for cells, batches in LABELS.values()])
    order = rng.permutation(len(label))
    label, batch = label[order], batch[order]
    # With closer labels k-means has many optima of nearly equal inertia, and no one right answer.
    x = 4.5 * np.eye(DIMS)[label] + rng.normal(size=(len(label), DIMS))
    shift = rng.normal(size=(BATCHES, DIMS))[batch]
    obs = pd.DataFrame(
        {"batch": [f"batch{b}" for b in batch], "label": np.array(list(LABELS))[label]},
        index=[f"c{i}" for i in range(len(label))],
    )
    data = anndata.AnnData(obs=obs)
    data.obsm["before"] = np.round(x + 0.45 * shift, 3)
    data.obsm["after"] = np.round(x + 0.2 * shift, 3)
    return data


def exact_neighbours(x: np.ndarray, k: int) -> NeighborsResults:
    distances = cdist(x, x)
    indices = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return NeighborsResults(indices=indices, distances=np.take_along_axis(distances, indices, axis=1))


def answers(data: anndata.AnnData) -> dict[str, dict[str, float]]:
    keys = ["before", "after"]
    benchmarker = Benchmarker(
        data, "batch", "label", keys, pre_integrated_embedding_obsm_key="before", progress_bar=False
    )
    benchmarker.prepare(neighbor_computer=exact_neighbours)
    benchmarker.benchmark()
    table = benchmarker.get_results(min_max_scale=False, clean_names=False)
    label, batch = data.obs["label"].to_numpy(), data.obs["batch"].to_numpy()
    found = {}
    for key in keys:
        x = np.asarray(data.obsm[key])
        leiden = scib_metrics.nmi_ari_cluster_labels_leiden(exact_neighbours(x, 15), label)
        values = {
            **table.loc[key].to_dict(),
            **{f"leiden_{name}": value for name, value in leiden.items()},
            "silhouette_batch": scib_metrics.silhouette_batch(x, label, batch),
            "pcr": scib_metrics.utils.principal_component_regression(x, batch, categorical=True),
        }
        found[key] = {NAMES.get(name, name): round(float(value), 7) for name, value in values.items()}
    return found


if __name__ == "__main__":
    study = generate()
    study.obs.to_csv(HERE / "cells.tsv", sep="\t", index_label="cell")
    for name in ("before", "after"):
        columns = [f"x{d + 1}" for d in range(DIMS)]
        frame = pd.DataFrame(study.obsm[name], study.obs_names, columns)
        frame.to_csv(HERE / f"{name}.tsv", sep="\t", index_label="cell")
    tools = ["scib-metrics", "jax", "igraph", "umap-learn", "pynndescent", "numpy", "scipy"]
    record = {"versions": {tool: version(tool) for tool in tools}, "answers": answers(study)}
    (HERE / "answers.json").write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
