"""Profiles the usual workloads, prints the hot spots, and writes the profile that guides the compiler."""

import subprocess
from pathlib import Path

from inputs import TOOLS, Inputs
from options import inputs_of, shared_parser
from track import ROOT, build


def workloads(inputs: Inputs, folder: Path) -> dict[str, list[str]]:
    atlas, latent = inputs.cells("atlas", 100_000), inputs.cells("latent", 100_000)
    graph = ["--indices", str(folder / "indices.npy"), "--distances", str(folder / "distances.npy")]
    predictors = inputs.predictors(inputs.scaled(1_000_000))
    labels = inputs.cells("atlas", 1_000_000).obs
    return {
        "knn-atlas": ["knn", atlas.npy, "-k", "90", *graph],
        "knn-latent": ["knn", latent.npy, "-k", "90", *graph],
        "score": atlas.score(),
        "agree": ["agree", str(predictors), "--tools", ",".join(TOOLS[:10])],
        "clusters": ["clusters", labels, "--truth", "cell_type", "--pred", "batch"],
    }


def main() -> None:
    options = shared_parser(__doc__).parse_args()
    folder = options.work / "profiles"
    folder.mkdir(parents=True, exist_ok=True)
    biogauge = build("cmd/biogauge", options.work)
    profiles = []
    for name, arguments in workloads(inputs_of(options), folder).items():
        profiles.append(str(folder / f"{name}.pprof"))
        flags = ["--threads", str(options.threads), "--quiet", "--cpuprofile", profiles[-1]]
        subprocess.run([biogauge, *arguments, *flags], stdout=subprocess.DEVNULL, check=True)
    # A trial at another scale must not guide the compiler.
    merged = (ROOT / "cmd" / "biogauge" if options.scale == 1 else folder) / "default.pgo"
    subprocess.run([build("bench/profile", options.work), "-output", str(merged), *profiles], check=True)


if __name__ == "__main__":
    main()
