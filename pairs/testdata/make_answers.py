"""Write the answers of SciPy and scikit-learn that the tests of pairs and pairs/contingency read."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import sklearn
from numpy.typing import NDArray
from scipy import stats
from sklearn import metrics

HERE = Path(__file__).resolve().parent


def correlations(name: str, x: NDArray[Any], y: NDArray[Any], repeats: int = 1) -> dict[str, Any]:
    long_x, long_y = np.tile(x, repeats), np.tile(y, repeats)
    tau = stats.kendalltau(long_x, long_y, method="asymptotic")
    rho = stats.spearmanr(long_x, long_y)
    return {
        "name": name,
        "x": x.tolist(),
        "y": y.tolist(),
        "repeats": repeats,
        "want": [tau.statistic, tau.pvalue, rho.statistic, rho.pvalue],
    }


def clustering(name: str, truth: NDArray[Any], predicted: NDArray[Any]) -> dict[str, Any]:
    table = metrics.cluster.contingency_matrix(truth, predicted)
    homogeneity, completeness, v = metrics.homogeneity_completeness_v_measure(truth, predicted, beta=2.0)
    return {
        "name": name,
        "table": table.tolist(),
        "want": {
            "rand": metrics.rand_score(truth, predicted),
            "ari": metrics.adjusted_rand_score(truth, predicted),
            "mi": metrics.mutual_info_score(truth, predicted),
            "nmi": metrics.normalized_mutual_info_score(truth, predicted),
            "ami": metrics.adjusted_mutual_info_score(truth, predicted),
            "homogeneity": homogeneity,
            "completeness": completeness,
            "v_measure_2": v,
            "h_acc": stats.entropy(table, axis=0).mean(),
            "h_pur": stats.entropy(table, axis=1).mean(),
        },
    }


def write(path: Path, made_with: str, cases: list[dict[str, Any]]) -> None:
    lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
    path.write_text(f'{{"made_with":"{made_with}","cases":[\n{lines}\n]}}\n', encoding="utf-8")


def main() -> None:
    rng = np.random.default_rng(1)
    x, noise = rng.normal(size=(2, 60))
    balanced = np.repeat([0, 1, 2], 30), np.tile([0, 1, 2], 30)
    write(
        HERE / "scipy.json",
        f"SciPy {scipy.__version__}",
        [
            correlations("continuous", x.round(5), (x + 2 * noise).round(5)),
            correlations("tied", x.round(), (noise - x).round()),
            correlations("three rows", np.array([1, 2, 3]), np.array([1, 3, 2])),
            correlations(
                "few classes, many rows", np.append(balanced[0], 0), np.append(balanced[1], 0), 2000
            ),
        ],
    )

    truth = rng.integers(6, size=200_000)
    noisy = np.where(rng.random(len(truth)) < 0.7, truth, rng.integers(9, size=len(truth)))
    one, each = np.zeros(8, dtype=int), np.arange(8)
    write(
        HERE.parent / "contingency" / "testdata" / "sklearn.json",
        f"scikit-learn {sklearn.__version__}",
        [
            clustering("noisy", truth[:300], noisy[:300]),
            clustering("many rows", truth, noisy),
            clustering("small classes", rng.integers(20, size=40), rng.integers(15, size=40)),
            clustering("dominant class", rng.random(500) < 0.95, rng.random(500) < 0.9),
            clustering("independent", *balanced),
            clustering("same partition", truth[:50], 5 - truth[:50]),
            clustering("one class in both", one, one),
            clustering("one label", one, each // 2),
            clustering("one cluster", each // 2, one),
            clustering("singletons in both", each, each),
            clustering("singleton clusters", each // 2, each),
            clustering("one item", one[:1], one[:1]),
        ],
    )


if __name__ == "__main__":
    main()
