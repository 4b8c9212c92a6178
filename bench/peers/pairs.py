"""Comparisons of two columns."""

import itertools

import numpy as np
import pandas as pd
from scipy import stats

from peers.clock import Timing, fastest


def contingency(file: str) -> Timing:
    from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

    x, y = np.fromfile(file, dtype=np.int32).reshape(2, -1)
    seconds, (ari, nmi) = fastest(lambda: (adjusted_rand_score(x, y), normalized_mutual_info_score(x, y)))
    return Timing(seconds, values={"ari": ari, "nmi": nmi})


def correlation(file: str, name: str) -> Timing:
    x, y = np.fromfile(file).reshape(2, -1)
    correlate = {"kendall": stats.kendalltau, "spearman": stats.spearmanr}[name]
    seconds, result = fastest(lambda: correlate(x, y))
    return Timing(seconds, values={name: result.statistic})


def kendall_of_tools(file: str, pairs: int) -> Timing:
    columns = {name: column.to_numpy(copy=True) for name, column in pd.read_csv(file).items()}
    every = list(itertools.combinations(columns, 2))
    seconds, values = fastest(
        lambda: {f"{x} {y}": stats.kendalltau(columns[x], columns[y]).statistic for x, y in every[:pairs]}
    )
    return Timing(seconds * len(every) / pairs, pairs < len(every), values=values)
