"""Write variants.tsv beside this script: made-up predictor scores in dbNSFP's style.

Every value is generated. Each variant has a hidden severity, which the assay and each tool see
through noise of their own, so the figures say nothing of the real tools. Needs only the standard library.
"""

import math
import random
from pathlib import Path

GENES = {"GENE_A": 250, "GENE_B": 200, "GENE_C": 150}
HEADER = ["variant", "gene", "effect", "SIFT_score", "Polyphen2_HVAR_score", "CADD_phred", "REVEL_score"]
HEADER += ["MutationAssessor_pred"]


def normal(rng: random.Random) -> float:
    """Draw from random() alone, whose sequence is the same in every version of Python."""
    return sum(rng.random() for _ in range(12)) - 6


def logistic(x: float) -> float:
    return 1 / (1 + math.exp(-x))


def variant(rng: random.Random, gene: str, number: int) -> list[str]:
    severity = normal(rng)

    def seen(noise: float) -> float:
        return severity + noise * normal(rng)

    def sometimes(missing: float, cell: str) -> str:
        return "." if rng.random() < missing else cell

    assay = seen(0.4)
    effect = "damaging" if assay > 0.5 else "benign" if assay < 0.2 else "uncertain"
    polyphen = seen(0.9)
    transcripts = 2 if rng.random() < 0.2 else 1
    impact = seen(0.8)
    return [
        f"{gene}:{number}",
        gene,
        effect,
        sometimes(0.05, f"{logistic(-2 * seen(1.0) - 2):.2f}"),
        ";".join(f"{logistic(3 * (polyphen + 0.1 * normal(rng))):.3f}" for _ in range(transcripts)),
        f"{max(0, 21 + 6 * seen(0.7)):.1f}",
        sometimes(0.1, f"{logistic(1.4 * seen(0.5) - 0.5):.3f}"),
        sometimes(0.05, "NLMH"[sum(impact > bound for bound in (-0.8, 0.4, 1.5))]),
    ]


def main() -> None:
    rng = random.Random(1)
    rows = [variant(rng, gene, number + 1) for gene, count in GENES.items() for number in range(count)]
    text = "".join("\t".join(row) + "\n" for row in [HEADER, *rows])
    Path(__file__).with_name("variants.tsv").write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
