"""Fast, exact scores for single-cell embeddings and variant-effect predictors.

Every function runs the biogauge binary. Further keyword arguments are its flags:
``lisi_k=60`` is ``--lisi-k 60``, ``detail=True`` is ``--detail``, and a list is joined by commas.
"""

from importlib.metadata import version

from biogauge._jobs import accuracy, agree, bulk, clusters, score
from biogauge._neighbors import NeighborsTransformer, neighbors, scib_neighbors
from biogauge._process import BiogaugeError, BiogaugeWarning, UsageError
from biogauge._results import wide

__version__ = version("biogauge")
__all__ = [
    "BiogaugeError",
    "BiogaugeWarning",
    "NeighborsTransformer",
    "UsageError",
    "accuracy",
    "agree",
    "bulk",
    "clusters",
    "neighbors",
    "scib_neighbors",
    "score",
    "wide",
]
