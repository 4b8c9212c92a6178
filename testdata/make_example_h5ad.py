"""Write example.h5ad beside this script: 600 made-up cells of six types from three donors.

In X_pca each donor is shifted; in X_integrated most of that shift is gone. X_umap is only a flat
projection of X_integrated, for drawing. Needs anndata.
"""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

CELLS, DIMENSIONS, GENES = 600, 12, 60
BATCHES = ["donor1", "donor2", "donor3"]
TYPE_SHARES = {"T cell": 32, "B cell": 20, "monocyte": 22, "NK cell": 14, "dendritic": 8, "platelet": 4}

rng = np.random.default_rng(1)
types = list(TYPE_SHARES)
cell_type = rng.choice(len(types), CELLS, p=np.array(list(TYPE_SHARES.values())) / 100)
batch = rng.integers(len(BATCHES), size=CELLS)

centres = rng.normal(0, 1.6, (len(types), DIMENSIONS))
shifts = rng.normal(0, 1.2, (len(BATCHES), DIMENSIONS))
biology = centres[cell_type] + rng.normal(size=(CELLS, DIMENSIONS))
integrated = biology + 0.1 * shifts[batch]

# The projection that takes the types' centres to a ring.
angles = 2 * np.pi * np.arange(len(types)) / len(types)
projection = np.linalg.pinv(centres) @ (8 * np.column_stack([np.cos(angles), np.sin(angles)]))

# The clustering finds the types, but misplaces one cell in twenty and lumps the last two.
cluster = np.where(rng.random(CELLS) < 0.05, rng.integers(len(types), size=CELLS), cell_type)
cluster = np.minimum(cluster, len(types) - 2)

rates = rng.gamma(0.4, 1.5, (len(types), GENES))
counts = rng.poisson(rates[cell_type] * rng.lognormal(0, 0.3, (CELLS, 1)))

obs = pd.DataFrame(
    {
        "batch": pd.Categorical.from_codes(batch, BATCHES),
        "cell_type": pd.Categorical.from_codes(cell_type, types),
        "cluster": pd.Categorical(cluster.astype(str)),
    },
    index=[f"cell{i + 1}" for i in range(CELLS)],
)
data = anndata.AnnData(
    sparse.csr_matrix(counts, dtype=np.float32),
    obs=obs,
    var=pd.DataFrame(index=[f"gene{i + 1}" for i in range(GENES)]),
)
data.obsm["X_pca"] = (biology + shifts[batch]).astype(np.float32)
data.obsm["X_integrated"] = integrated.astype(np.float32)
data.obsm["X_umap"] = (integrated @ projection).astype(np.float32)
data.write_h5ad(Path(__file__).with_name("example.h5ad"), compression="gzip")
